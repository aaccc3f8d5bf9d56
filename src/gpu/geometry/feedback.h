/*
 * Transform feedback. Slices capture their vertices in parallel; where those go depends on all the slices
 * before, so they are written to the program's buffers afterwards, in order.
 */
#pragma once

#include "gpu/geometry/worker.h"

/* Appends to the slice's captures, in the worker's held arena, which remembers a failure. */
void tp_capture_feedback(struct tp_geometry_worker *worker, const struct tp_primitive_list *list,
                         uint32_t stream);
void tp_write_feedback(const struct tp_slice *slice);

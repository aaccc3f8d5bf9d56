/* Collects the runs of a pass from many threads, and puts them in the order of their triangles. */
#pragma once

#include "trace/store.h"
#include "trace/trace.h"

struct tp_run_page;

/* One thread's runs, in any order. All zeros is empty. */
struct tp_run_pile {
    struct tp_run_page *pages;
};

/* The run's first_quad is filled in later. */
void tp_run_pile_add(struct tp_run_pile *pile, struct tp_store_cursor *cursor,
                     const struct tp_trace_run *run);

/* Sets the runs, run_starts and quad_count of a pass that has its triangles. False when memory has run out.
 */
bool tp_runs_sort(struct tp_trace_render *render, const struct tp_run_pile *piles, size_t pile_count,
                  struct tp_store_cursor *cursor);

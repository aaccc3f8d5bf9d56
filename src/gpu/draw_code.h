/* Finds the machine code of draws. Each returns false when memory runs out, or a shader does not compile. */
#pragma once

#include "gpu/render.h"

/* `previous`, which may be NULL, has its code. */
bool tp_find_draw_code(const struct tp_prepared_draw *previous, struct tp_prepared_draw *draw);
/* The same, but from a draw with a new shader on, draws are left to await their code. */
bool tp_find_or_await_code(const struct tp_prepared_draw *previous, struct tp_prepared_draw *draw);
/* Compiles the new shaders of the draws that phase 1 has yet to see, on all workers. */
bool tp_find_awaited_code(struct tp_gpu *gpu, struct tp_render *render);
/* Whether the code that one stage had for the previous draw, which may be NULL, is right for this one too. */
bool tp_keeps_code(const struct tp_prepared_draw *previous, const struct tp_prepared_draw *draw,
                   enum tp_stage stage);

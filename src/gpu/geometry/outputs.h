/* Sends the outputs of the last stage before the rasterizer to the rows of a vertex store. */
#pragma once

#include "gpu/geometry/vertex_store.h"
#include "shader/ir/builder.h"

/* Outputs that are in neither part are dropped, with the code that made them. */
struct tp_output_key {
    struct tp_varying_layout varyings;
    uint8_t writes_builtins;
};

/* The row that clipping and rasterization read a built-in from, or TP_NO_VARYING. */
uint32_t tp_builtin_row(uint32_t location, uint32_t component);

/* The context holds the batch's address at `batch_member_B`. Rows that the shader leaves out get zeros. */
void tp_lower_outputs(struct tp_ir_function *function, const struct tp_shader_info *info,
                      const struct tp_output_key *key, size_t batch_member_B);

/* Takes a shader of any stage through its lowering and the back end, as a draw or a dispatch would. */
#pragma once

#include "shader/shader.h"

/* The bits of `variety` choose the state around the shader. False when it does not compile. */
bool fuzz_compile_stage(struct tp_compiler *compiler, struct tp_shader *shader, uint32_t variety);

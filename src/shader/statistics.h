/* What accounting wants to know of a shader's code. */
#pragma once

#include "shader/ir/ir.h"
#include "shader/shader.h"

/* Without memory it takes every output to depend on every input, and counts nothing. */
struct tp_shader_statistics tp_ir_statistics(const struct tp_ir_function *function);

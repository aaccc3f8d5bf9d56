/* Machine code that belongs to no shader, such as the general image routines. */
#pragma once

#include "shader/shader.h"

/* Fills an empty function with IR that needs no lowering. What it builds depends on `key` alone. */
typedef void (*tp_routine_builder)(struct tp_ir_function *function, const void *key);

/*
 * Finds the code for a builder and a key, or builds, optimises and compiles it. The code lives as long as the
 * compiler, and CONTEXT is whatever pointer it is called with. Thread-safe; a lookup that hits takes no lock,
 * so shaders may call this as they run. NULL, after a message, on failure.
 */
tp_shader_code tp_compiler_routine(struct tp_compiler *compiler, tp_routine_builder build, const void *key,
                                   uint32_t key_size_B);

/*
 * Decides when code is compiled. Compiling a shader takes as long as interpreting it for some 100,000 pixels,
 * and test suites and first frames use most shaders for fewer. So new code starts in the interpreter, and is
 * compiled once it has done a good part of that work, or as soon as a later submission asks for it. The
 * second rule keeps compiling out of the frames that follow. Thread-safe.
 */
#pragma once

#include "shader/cache/slots.h"

/* How to build a lowered function, as often as it is needed. It is the start of a block from malloc. */
struct tp_recipe {
    struct tp_ir_function *(*build)(const struct tp_recipe *recipe);
    const char *label; /* Names the code for perf. */
};

/* Gives a recipe, or NULL when memory has run out. */
typedef struct tp_recipe *(*tp_recipe_writer)(const void *request);

/* The slot's code, for the present submission. NULL for a NULL slot, and after a message on failure. */
tp_shader_code tp_slot_code(struct tp_compiler *compiler, struct tp_slot *slot, tp_recipe_writer write_recipe,
                            const void *request);

/* The entry of code that is not compiled yet. */
void tp_interpret_code(struct tp_shader_context *context, struct tp_callable *callable);

/* Random programs of integer arithmetic and control flow, and a model that runs them a lane at a time. */
#pragma once

#include "harness.h"

enum {
    MAX_INVOCATIONS = 64,
    PARAMETER_COUNT = 4
};

struct program_memory {
    _Alignas(struct tp_shader_context) uint32_t lanes_on;
    uint32_t parameters[PARAMETER_COUNT];
    uint32_t shared[MAX_INVOCATIONS];
    uint32_t outputs[MAX_INVOCATIONS];
};

/* With a workgroup size, the program has barriers. With 0, it is one subgroup and may have an entry mask. */
struct tp_ir_function *random_program(uint64_t seed, uint32_t workgroup_size);

/* Runs the invocations whose bits are set, in step with one another. */
void run_model(const struct tp_ir_function *function, uint64_t invocations, struct program_memory *memory);

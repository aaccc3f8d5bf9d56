/* The order of the passes. */
#include "shader/passes/passes.h"

enum {
    MAX_ROUNDS = 8,
    UNROLL_BUDGET_NODES = 6000,
};

static bool is_sound(struct tp_ir_function *function, struct tp_ir_optimization options, const char *when)
{
    return !function->arena.failed && (!options.validate || tp_ir_validate(function, when));
}

static bool has_loop(const struct tp_ir_function *function)
{
    TP_IR_FOR_EACH (node, function) {
        if (node->op == TP_OP_LOOP)
            return true;
    }
    return false;
}

bool tp_ir_optimize(struct tp_ir_function *function, struct tp_ir_optimization options)
{
    if (!is_sound(function, options, "building"))
        return false;

    /* The first round unrolls nothing, since loops look larger than they are until it has run. */
    uint32_t unroll_budget = 0;
    bool again = true;
    for (uint32_t round = 0; again && round < MAX_ROUNDS; round++) {
        again = tp_ir_propagate(function, &unroll_budget);
        if (!is_sound(function, options, "propagation"))
            return false;
        tp_ir_remove_dead_code(function);
        if (!is_sound(function, options, "removing dead code"))
            return false;
        if (round == 0 && has_loop(function)) {
            unroll_budget = UNROLL_BUDGET_NODES;
            again = true;
        }
        again |= tp_ir_simplify_arrays(function, !again);
        if (!is_sound(function, options, "simplifying arrays"))
            return false;
    }

    tp_ir_hoist(function);
    if (!is_sound(function, options, "hoisting"))
        return false;

    if (options.may_round_differently) {
        tp_ir_fuse(function);
        tp_ir_remove_dead_code(function);
    }
    return is_sound(function, options, "fusing");
}

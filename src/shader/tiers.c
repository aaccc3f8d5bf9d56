/* Runs code in the interpreter, and has it compiled when that is due. */
#include "shader/tiers.h"

#include "shader/compiler.h"
#include "util/log.h"

/* A quarter of the time that compiling takes, in steps of the interpreter: about 3 ms, and 15 us a node. */
enum {
    FIXED_WORK_BUDGET = 300000,
    WORK_BUDGET_PER_STEP = 1200,
};

static bool may_compile(const struct tp_interpretation *interpretation)
{
    return !interpretation->is_settled && interpretation->recipe &&
           !tp_debugging(&interpretation->compiler->settings, TP_DEBUG_INTERPRET);
}

/* The cache puts the machine code in place. If there can be none, the interpreter goes on serving. */
static void compile(struct tp_interpretation *interpretation, bool waits)
{
    if (waits)
        pthread_mutex_lock(&interpretation->compiling);
    else if (pthread_mutex_trylock(&interpretation->compiling) != 0)
        return;
    if (may_compile(interpretation)) {
        struct tp_compiler *compiler = interpretation->compiler;
        const struct tp_recipe *recipe = interpretation->recipe;
        tp_code_cache_release(compiler->cache,
                              tp_make_code(compiler, recipe->build(recipe), recipe->label, TP_COMPILED));
        interpretation->is_settled = true;
    }
    pthread_mutex_unlock(&interpretation->compiling);
}

void tp_interpret_code(struct tp_shader_context *context, struct tp_callable *callable)
{
    struct tp_interpretation *interpretation = &((struct tp_code *)callable)->interpretation;
    const struct tp_program *program = interpretation->program;
    if (!may_compile(interpretation)) {
        tp_program_run(program, context, UINT64_MAX);
        return;
    }

    const uint64_t budget =
        FIXED_WORK_BUDGET + (uint64_t)WORK_BUDGET_PER_STEP * tp_program_step_count(program);
    const struct tp_program_run run = tp_program_run(program, context, budget);
    /* One thread compiles, and the others go on interpreting meanwhile. */
    if (atomic_fetch_add(&interpretation->work, run.work) + run.work > budget)
        compile(interpretation, run.was_abandoned);
    if (run.was_abandoned)
        tp_run_code(callable, context);
}

static void fill(struct tp_compiler *compiler, struct tp_slot *slot, tp_recipe_writer write_recipe,
                 const void *request)
{
    pthread_mutex_lock(&slot->filling);
    if (!slot->is_filled) {
        struct tp_recipe *recipe = slot->recipe = write_recipe(request);
        if (recipe)
            slot->code = tp_make_code(compiler, recipe->build(recipe), recipe->label, compiler->first_tier);
        else
            tp_log("out of memory while compiling a shader");
        slot->is_filled = true;
    }
    pthread_mutex_unlock(&slot->filling);
}

tp_shader_code tp_slot_code(struct tp_compiler *compiler, struct tp_slot *slot, tp_recipe_writer write_recipe,
                            const void *request)
{
    if (slot && !slot->is_filled)
        fill(compiler, slot, write_recipe, request);
    if (!slot || !slot->code)
        return NULL;

    struct tp_interpretation *interpretation = &slot->code->interpretation;
    if (!slot->code->machine_code && !interpretation->is_settled) {
        if (interpretation->recipe != slot->recipe)
            interpretation->recipe = slot->recipe;
        if (interpretation->submission != compiler->submission)
            compile(interpretation, false);
    }
    return &slot->code->callable;
}

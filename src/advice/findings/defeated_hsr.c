/* defeated-hsr: discard, shader depth or state turns off the removal of hidden surfaces, and need not. */
#include "advice/findings/findings.h"
#include "advice/trial/depth.h"

/* Planes are taken at pixel centres, so a few samples at edges come out otherwise than they did. */
#define SAMPLES_PER_MISMATCH 200

/* One way to defeat the mechanisms, and its cure. */
struct cause {
    bool (*applies)(const struct tp_trace_state *state);
    void (*cure)(struct tp_trace_state *state);
    bool touches_depth; /* The cure is right only if every depth test then ends as it did. */
    const char *evidence;
    const char *change;
};

static bool discards(const struct tp_trace_state *state)
{
    return state->changes_coverage && !state->tests_late && tp_writes_targets(state) &&
           tp_overwrites_targets(state);
}

static void keep_coverage(struct tp_trace_state *state)
{
    state->changes_coverage = false;
}

static bool exports_depth(const struct tp_trace_state *state)
{
    return state->exports_depth && !state->changes_coverage && !state->has_side_effects &&
           !state->writes_stencil && tp_writes_targets(state);
}

static void keep_depth(struct tp_trace_state *state)
{
    state->exports_depth = state->tests_late = false;
}

static bool blends_and_writes_depth(const struct tp_trace_state *state)
{
    return state->writes_depth && tp_reads_targets(state) && !state->exports_depth;
}

static bool always_writes_depth(const struct tp_trace_state *state)
{
    return state->writes_depth && state->depth_compare == TP_TRACE_ALWAYS && !state->exports_depth;
}

static void stop_writing_depth(struct tp_trace_state *state)
{
    state->writes_depth = false;
}

enum {
    IDLE_DISCARD
};

static const struct cause causes[] = {
    [IDLE_DISCARD] = {discards, keep_coverage, false,
                      "can discard (or uses alpha to coverage, or a sample mask), though no fragment is lost",
                      "Give these draws a pipeline without it: a shader with no discard, or a specialization "
                      "constant that removes it."},
    {exports_depth, keep_depth, true,
     "writes gl_FragDepth, though the triangles' own depth gives every test the same result",
     "Remove the write to gl_FragDepth from the shader."},
    {blends_and_writes_depth, stop_writing_depth, true,
     "blends or masks colour and also writes depth, which no later test depends on",
     "Set depthWriteEnable to VK_FALSE."},
    {always_writes_depth, stop_writing_depth, true,
     "writes depth with VK_COMPARE_OP_ALWAYS, though no later test depends on it",
     "Set depthWriteEnable to VK_FALSE."},
};

/* The draws that a cause applies to. */
struct culprits {
    const struct cause *cause;
    bool *is_culprit; /* By command. */
    uint32_t first;
    uint32_t count;
};

static bool loses_fragments(const struct tp_trace_render *render, uint32_t command)
{
    const struct tp_range runs = tp_runs_of(render, command);
    for (const struct tp_trace_run *run = &render->runs[runs.first]; run < &render->runs[runs.end]; run++) {
        for (uint32_t index = 0; index < run->quad_count; index++) {
            if (run->quads[index].written != run->quads[index].passed)
                return true;
        }
    }
    return false;
}

/* By shader. One that discards anywhere has a use for it, also in draws where it happens not to. */
static const bool *find_busy_discards(struct tp_review *review)
{
    const struct tp_trace_render *render = &review->pass->render;
    bool *is_busy = TP_STORE_NEW(&review->scratch, bool, review->pass->shader_count + 1);
    for (uint32_t command = 0; is_busy && command < render->command_count; command++) {
        const struct tp_trace_state *state = tp_state_of(render, command);
        if (state && state->changes_coverage && !is_busy[state->shader] && loses_fragments(render, command)) {
            is_busy[state->shader] = true;
            tp_learn(&review->advice->ledger, review->pass->shaders[state->shader].hash | 1, TP_FACT_NEEDED);
        }
    }
    return is_busy;
}

struct check {
    const struct tp_trace_state *state; /* As cured. */
    bool was_writing;                   /* Before the cure. */
    uint64_t samples;
    uint64_t mismatches;
};

enum {
    UNKNOWN_DEPTH,
    KNOWN_DEPTH,
    DROPPED_WRITE
};

TP_INLINE void check_test(void *context, const struct tp_fragment *fragment)
{
    struct check *check = context;
    const struct tp_trace_state *state = check->state;
    const uint32_t outcome = state->changes_coverage ? fragment->quad->passed : fragment->quad->written;
    const bool has_passed = (outcome & fragment->bit) != 0;
    const bool is_written = (fragment->quad->written & fragment->bit) != 0;
    check->samples++;
    if (state->depth_compare == TP_TRACE_LESS || state->depth_compare == TP_TRACE_GREATER) {
        if (*fragment->owner == KNOWN_DEPTH && !tp_is_tie(fragment->distance, *fragment->stored_distance))
            check->mismatches += has_passed != (fragment->distance < *fragment->stored_distance);
        check->mismatches += *fragment->owner == DROPPED_WRITE && !has_passed;
    }
    if (is_written && state->writes_depth) {
        *fragment->owner = KNOWN_DEPTH;
        *fragment->stored_distance = fragment->distance;
    } else if (is_written && check->was_writing && *fragment->owner == UNKNOWN_DEPTH) {
        *fragment->owner = DROPPED_WRITE;
    }
}

/* The direction that all tests share, or TP_TRACE_NO_TEST when the pass is too involved to be tested again.
 */
static enum tp_trace_compare find_direction(const struct tp_trace_render *render, uint16_t depth)
{
    enum tp_trace_compare direction = TP_TRACE_NO_TEST;
    for (uint32_t command = 0; command < render->command_count; command++) {
        const struct tp_trace_state *state = tp_state_of(render, command);
        if (!state && render->commands[command].kind != TP_TRACE_RESOLVE)
            return TP_TRACE_NO_TEST;
        if (!state || state->depth_compare == TP_TRACE_NO_TEST || state->depth_compare == TP_TRACE_ALWAYS)
            continue;
        const bool has_direction =
            state->depth_compare == TP_TRACE_LESS || state->depth_compare == TP_TRACE_GREATER;
        if (!has_direction || state->depth != depth || state->tests_stencil || state->tests_depth_bounds ||
            (direction != TP_TRACE_NO_TEST && direction != state->depth_compare))
            return TP_TRACE_NO_TEST;
        direction = state->depth_compare;
    }
    return direction;
}

static bool reads_depth_as_input(const struct tp_trace_render *render, uint16_t depth)
{
    for (uint32_t command = 0; command < render->command_count; command++) {
        const struct tp_trace_state *state = tp_state_of(render, command);
        for (uint32_t input = 0; state && input < state->input_count; input++) {
            if (state->inputs[input] == depth)
                return true;
        }
        if (render->commands[command].kind == TP_TRACE_RESOLVE &&
            render->commands[command].resolve.source == depth)
            return true;
    }
    return false;
}

/* Whether every depth test ends as it did. Stored depth would differ, so then nothing may read it. */
static bool keeps_visibility(struct tp_review *review, struct tp_draft *draft, uint16_t depth,
                             struct tp_candidate *candidate)
{
    const struct tp_trace_render *render = &review->pass->render;
    const enum tp_trace_compare direction =
        depth != TP_TRACE_NONE ? find_direction(render, depth) : TP_TRACE_NO_TEST;
    struct tp_depth_buffer buffer;
    if (direction == TP_TRACE_NO_TEST || reads_depth_as_input(render, depth) ||
        !tp_depth_buffer_init(&buffer, draft, direction))
        return false;
    if (render->attachments[depth].store)
        tp_require(candidate,
                   (struct tp_condition){review->attachments[depth].store_key, TP_FACT_DIED, TP_FACT_READ});
    struct check check = {0};
    for (uint32_t command = 0; command < render->command_count; command++) {
        check.state = tp_state_of(&draft->pass.render, command);
        check.was_writing = check.state && tp_state_of(render, command)->writes_depth;
        if (check.state && check.state->depth == depth)
            tp_visit_fragments(&buffer, command, check_test, &check);
    }
    return check.mismatches * SAMPLES_PER_MISMATCH <= check.samples;
}

/* With early tests, only what would be written is shaded. */
static void test_early(struct tp_draft *draft, uint32_t command)
{
    const struct tp_range runs = tp_runs_of(&draft->pass.render, command);
    if (!tp_draft_quads(draft, command))
        return;
    for (const struct tp_trace_run *run = &draft->runs[runs.first]; run < &draft->runs[runs.end]; run++) {
        for (struct tp_trace_quad *quad = (struct tp_trace_quad *)run->quads;
             quad < run->quads + run->quad_count; quad++)
            quad->passed = quad->written;
    }
}

static void cure_draw(struct tp_draft *draft, const struct cause *cause, uint32_t command)
{
    struct tp_trace_state *state = tp_draft_state(draft, command);
    if (!state)
        return;
    const bool tested_late = state->tests_late;
    cause->cure(state);
    if (tested_late && !state->tests_late)
        test_early(draft, command);
    state->engine_defers |= tp_is_opaque(state);
    state->engine_flushes &= !state->engine_defers;
}

static void examine_cause(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct culprits *culprits = context;
    const struct tp_trace_render *render = &review->pass->render;
    struct tp_draft *draft = tp_draft_of(review);
    uint64_t last_shader = 0;
    for (uint32_t command = culprits->first; draft && command < render->command_count; command++) {
        if (!culprits->is_culprit[command])
            continue;
        cure_draw(draft, culprits->cause, command);
        const uint64_t shader = culprits->cause == &causes[IDLE_DISCARD]
                                    ? review->pass->shaders[tp_state_of(render, command)->shader].hash | 1
                                    : 0;
        bool is_listed = shader == last_shader;
        for (uint32_t index = 0; !is_listed && index < candidate->condition_count; index++)
            is_listed = candidate->conditions[index].key == shader;
        if (!is_listed)
            tp_require(candidate, (struct tp_condition){shader, .none_of = TP_FACT_NEEDED});
        last_shader = shader;
    }
    if (!draft || (culprits->cause->touches_depth &&
                   !keeps_visibility(review, draft, tp_state_of(render, culprits->first)->depth, candidate)))
        return;
    tp_price(review, draft, TP_ALL_GPUS, candidate->savings);
    if (!tp_mark_fragments(review, candidate))
        return;
    candidate->subject = tp_name_draws(review, culprits->first, culprits->count);
    candidate->message =
        tp_text_format(review->text, "The pipeline of %s %s. So hidden fragments are shaded.",
                       candidate->subject, culprits->cause->evidence);
    candidate->change = culprits->cause->change;
}

static void look_for_cause(struct tp_review *review, size_t index, const bool *is_busy)
{
    const struct tp_trace_render *render = &review->pass->render;
    struct culprits culprits = {
        &causes[index], TP_STORE_NEW(&review->scratch, bool, render->command_count + 1), TP_NO_COMMAND};
    for (uint32_t command = 0; culprits.is_culprit && command < render->command_count; command++) {
        const struct tp_trace_state *state = tp_state_of(render, command);
        if (!state || !causes[index].applies(state) || (index == IDLE_DISCARD && is_busy[state->shader]))
            continue;
        culprits.is_culprit[command] = true;
        culprits.first = TP_MIN(culprits.first, command);
        culprits.count++;
    }
    if (culprits.count > 0)
        tp_propose(review, tp_consider(review, (struct tp_topic){TP_FINDING_DEFEATED_HSR, index},
                                       examine_cause, &culprits));
}

/* Puts the draws that really discard last in a range, and returns how many of them an opaque draw followed.
 */
static uint32_t put_cutouts_last(const struct tp_trace_render *render, struct tp_range range,
                                 const bool *is_busy, uint32_t *order, uint32_t *first_moved)
{
    uint32_t place = range.first;
    uint32_t moved_count = 0;
    for (int round = 0; round < 2 && range.end - range.first > 1; round++) {
        for (uint32_t command = range.first; command < range.end; command++) {
            const struct tp_trace_state *state = tp_state_of(render, command);
            if ((state->changes_coverage && is_busy[state->shader]) != (round == 1))
                continue;
            if (round == 1 && place != command) {
                *first_moved = TP_MIN(*first_moved, command);
                moved_count++;
            }
            order[place++] = command;
        }
    }
    return moved_count;
}

static void examine_cutouts(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct tp_trace_render *render = &review->pass->render;
    struct tp_draft *draft = tp_draft_of(review);
    uint32_t *order = draft ? tp_draft_order(draft) : NULL;
    struct tp_depth_buffer buffer = {0};
    struct tp_retest retest = {0};
    uint32_t first_moved = TP_NO_COMMAND;
    uint32_t moved_count = 0;
    for (uint32_t first = 0; order && first < render->command_count; first = retest.commands.end) {
        retest.commands = tp_order_free_range(render, first, true);
        const uint32_t count = put_cutouts_last(render, retest.commands, context, order, &first_moved);
        if (count == 0)
            continue;
        if (!buffer.draft && !tp_depth_buffer_init(&buffer, draft, TP_TRACE_LESS))
            return;
        moved_count += count;
        retest.order = &order[first];
        retest.meets_clear_depth = tp_meets_clear_depth(render, first);
        tp_retest(&buffer, &retest);
    }
    if (moved_count == 0 || !tp_has_few_ties(&retest))
        return;
    tp_draft_rearrange(draft, &(struct tp_rearrangement){order, render->command_count});
    tp_price(review, draft, TP_ALL_GPUS, candidate->savings);
    if (!tp_mark_fragments(review, candidate))
        return;
    candidate->subject = tp_name_draws(review, first_moved, moved_count);
    candidate->message = tp_text_format(review->text,
                                        "The shader of %s discards, so it runs, with what lies beneath it, "
                                        "even where later opaque draws hide both.",
                                        candidate->subject);
    candidate->change = "Record the draws that discard after the opaque ones.";
}

void tp_find_defeated_hsr(struct tp_review *review)
{
    const bool *is_busy = review->own->is_plain ? find_busy_discards(review) : NULL;
    bool has_cutouts = false;
    for (size_t index = 0; is_busy && index < TP_COUNT_OF(causes); index++)
        look_for_cause(review, index, is_busy);
    for (uint32_t shader = 0; is_busy && shader < review->pass->shader_count; shader++)
        has_cutouts |= is_busy[shader];
    if (has_cutouts)
        tp_propose(review,
                   tp_consider(review, (struct tp_topic){TP_FINDING_DEFEATED_HSR, TP_COUNT_OF(causes)},
                               examine_cutouts, is_busy));
}

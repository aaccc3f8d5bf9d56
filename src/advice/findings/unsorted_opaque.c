/* unsorted-opaque: drawing front to back would save shading. */
#include "advice/findings/findings.h"
#include "advice/trial/depth.h"

#include <stdlib.h>

/* No order is perfect, so sorting must spare this much of what passes the depth test. */
#define LEAST_PERCENT 10

struct sorted_draw {
    double distance;
    uint32_t command;
};

static int by_distance(const void *first, const void *second)
{
    const struct sorted_draw *a = first;
    const struct sorted_draw *b = second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->command < b->command ? -1 : 1;
}

/* The mean over its quads, which stands in for the distance of the object. */
static double distance_of(const struct tp_trace_render *render, uint32_t command)
{
    const struct tp_range runs = tp_runs_of(render, command);
    double sum = 0;
    double quads = 0;
    for (const struct tp_trace_run *run = &render->runs[runs.first]; run < &render->runs[runs.end]; run++) {
        sum += (double)(run->triangle->least_depth + run->triangle->most_depth) * run->quad_count;
        quads += run->quad_count;
    }
    return quads > 0 ? sum / quads * (tp_state_of(render, command)->depth_compare == TP_TRACE_LESS ? 1 : -1)
                     : 0;
}

/* Returns whether any draw has moved. */
static bool sort_range(struct tp_review *review, struct tp_range range, uint32_t *order)
{
    const uint32_t count = range.end - range.first;
    struct sorted_draw *draws = count > 1 ? TP_STORE_NEW(&review->scratch, struct sorted_draw, count) : NULL;
    if (!draws)
        return false;
    for (uint32_t index = 0; index < count; index++)
        draws[index] = (struct sorted_draw){distance_of(&review->pass->render, range.first + index),
                                            range.first + index};
    qsort(draws, count, sizeof(*draws), by_distance);
    bool has_moved = false;
    for (uint32_t index = 0; index < count; index++) {
        order[range.first + index] = draws[index].command;
        has_moved |= draws[index].command != range.first + index;
    }
    return has_moved;
}

/* Where opaque draws hide each other in any order, there is nothing to replay. */
static uint64_t find_sensitive_gpus(const struct tp_review *review)
{
    uint64_t gpus = 0;
    for (size_t gpu = 0; gpu < review->gpu_count; gpu++) {
        const uint64_t scheme = review->profiles[gpu].visibility;
        const bool removes = review->costs[gpu].mode == TP_MODE_BINNED &&
                             (scheme == TP_VISIBILITY_HSR || scheme == TP_VISIBILITY_ENGINE);
        gpus |= (uint64_t)!removes << gpu;
    }
    return gpus;
}

static void examine(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct tp_trace_render *render = &review->pass->render;
    struct tp_draft *draft = tp_draft_of(review);
    uint32_t *order = draft ? tp_draft_order(draft) : NULL;
    struct tp_depth_buffer buffer = {0};
    struct tp_retest retest = {0};
    uint32_t first_sorted = TP_NO_COMMAND;
    uint32_t sorted_count = 0;
    for (uint32_t first = 0; order && first < render->command_count; first = retest.commands.end) {
        retest.commands = tp_order_free_range(render, first, false);
        if (!sort_range(review, retest.commands, order))
            continue;
        if (!buffer.draft && !tp_depth_buffer_init(&buffer, draft, TP_TRACE_LESS))
            return;
        retest.order = &order[first];
        retest.meets_clear_depth = tp_meets_clear_depth(render, first);
        tp_retest(&buffer, &retest);
        first_sorted = TP_MIN(first_sorted, first);
        sorted_count += retest.commands.end - first;
    }
    if (sorted_count == 0 || !tp_has_few_ties(&retest) ||
        retest.passed_after * 100 >= retest.passed_before * (100 - LEAST_PERCENT))
        return;
    tp_draft_rearrange(draft, &(struct tp_rearrangement){order, render->command_count});
    tp_price(review, draft, find_sensitive_gpus(review), candidate->savings);
    if (!tp_mark_fragments(review, candidate))
        return;
    candidate->subject = tp_name_draws(review, first_sorted, sorted_count);
    candidate->message = tp_text_format(
        review->text,
        "Of the samples that pass the depth test in %s, all opaque, %" PRIu64
        "%% would fail it if nearer draws came first.",
        candidate->subject, (retest.passed_before - retest.passed_after) * 100 / retest.passed_before);
    candidate->change = "Record the opaque draws front to back, and a sky or background last.";
}

void tp_find_unsorted_opaque(struct tp_review *review)
{
    if (review->pass->render.command_count > 1 && find_sensitive_gpus(review) != 0)
        tp_propose(review, tp_consider(review, (struct tp_topic){TP_FINDING_UNSORTED_OPAQUE}, examine, NULL));
}

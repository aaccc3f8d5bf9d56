/* Takes over a pass's memory in place of copying it, and bounds how much is held. */
#include "advice/trial/kept.h"

#include "advice/review.h"
#include "model/memory/contents.h"

/* For all traces but the largest, which may be any size: one huge pass is the one most worth merging. */
#define BUDGET_B (UINT64_C(256) << 20)

static void drop(struct tp_kept_trace *kept)
{
    if (kept->action != 0)
        tp_store_free(&kept->store);
    *kept = (struct tp_kept_trace){0};
}

void tp_drop_traces(struct tp_advice *advice)
{
    for (size_t index = 0; index < TP_HISTORY_LENGTH; index++)
        drop(&advice->traces[index]);
}

static bool is_over_budget(const struct tp_advice *advice)
{
    uint64_t total_B = 0;
    uint64_t largest_B = 0;
    for (size_t index = 0; index < TP_HISTORY_LENGTH; index++) {
        total_B += advice->traces[index].size_B;
        largest_B = TP_MAX(largest_B, advice->traces[index].size_B);
    }
    return total_B - largest_B > BUDGET_B;
}

/* What is known of the images now will have changed, and the images may be gone. */
static struct tp_contents **keep_contents(const struct tp_review *review, struct tp_store_cursor *cursor)
{
    const struct tp_trace_pass *pass = review->pass;
    struct tp_contents **contents = TP_STORE_NEW(cursor, struct tp_contents *, pass->resource_count + 1);
    for (uint32_t index = 0; contents && index < pass->resource_count; index++) {
        struct tp_trace_resource resource = pass->resources[index];
        resource.contents.data = NULL;
        if (review->costed->contents[index])
            contents[index] = tp_contents_copy(review->costed->contents[index], &resource, cursor);
    }
    return contents;
}

static void keep(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    struct tp_advice *advice = review->advice;
    const uint64_t action = review->own->action;
    struct tp_kept_trace *kept = &advice->traces[action % TP_HISTORY_LENGTH];
    drop(kept);
    tp_store_init(&kept->store);
    struct tp_store_cursor cursor = {.store = &kept->store};
    kept->action = action;
    kept->trace = *review->pass;
    kept->caches = tp_model_keep_caches(review->costed, &cursor);
    kept->contents = keep_contents(review, &cursor);
    if (kept->store.failed) {
        drop(kept);
        return;
    }
    kept->size_B = kept->store.in_memory_B;
    kept->size_B += tp_store_hand_over(review->costed->costing->scratch, &kept->store);
    for (size_t age = TP_HISTORY_LENGTH - 1; age > 0 && is_over_budget(advice); age--)
        drop(&advice->traces[(action + TP_HISTORY_LENGTH - age) % TP_HISTORY_LENGTH]);
}

void tp_keep_trace(struct tp_review *review)
{
    struct tp_past_pass *own = review->own;
    bool stores = false;
    for (uint32_t index = 0; index < own->image_count; index++)
        stores |= own->images[index].is_stored;
    if (stores && !own->shades_tiles && !own->has_side_effects)
        own->keeping = tp_consider(review, (struct tp_topic){TP_FINDING_SPLIT_PASS}, keep, NULL);
}

const struct tp_kept_trace *tp_kept_trace_of(struct tp_review *review, const struct tp_past_pass *pass)
{
    const struct tp_kept_trace *kept = &review->advice->traces[pass->action % TP_HISTORY_LENGTH];
    if (kept->action == pass->action)
        return kept;
    if (pass->keeping)
        pass->keeping->is_examined = false;
    return NULL;
}

/*
 * split-pass: passes that could be one. The later one loads what the earlier one stored, or reads it only at
 * each fragment's own pixel. The earlier trace is gone by then, but the price of each of its stores is kept.
 */
#include "advice/findings/findings.h"
#include "advice/trial/draft.h"

#include <string.h>

struct split {
    const struct tp_past_pass *first;
    const struct tp_past_pass *between; /* The first of the work that lies between them, or NULL. */
    uint32_t between_count;
    bool moves_earlier; /* That work can go before both; otherwise after both. */
    uint32_t shared;    /* An attachment that is loaded, or TP_TRACE_NONE. */
    uint32_t sampled;   /* A resource that is read at the same pixel, or UINT32_MAX. */
    bool *is_local;     /* By resource. */
};

static const struct tp_past_image *find_in(const struct tp_past_pass *pass, const struct tp_past_image *image)
{
    const struct tp_trace_resource resource = {
        .id = image->image_id, .plane = image->plane, .level = image->level};
    return tp_past_image(pass, &resource, image->first_layer);
}

static bool writes_buffer(const struct tp_past_pass *pass)
{
    for (uint32_t index = 0; index < pass->touch_count; index++) {
        if (pass->touches[index].writes && !pass->touches[index].is_image)
            return true;
    }
    return pass->has_side_effects;
}

/* The trace lacks indirect arguments, so what writes a buffer is never moved past a pass that may read it. */
static bool can_move_between(const struct tp_review *review, struct split *split)
{
    bool moves_later = true;
    split->moves_earlier = true;
    for (uint64_t action = split->first->action + 1; action < review->own->action; action++) {
        const struct tp_past_pass *between = tp_past_pass(review, action);
        if (!between)
            return false;
        split->between = split->between ? split->between : between;
        split->between_count++;
        split->moves_earlier &= !tp_passes_conflict(between, split->first) && !split->first->has_side_effects;
        moves_later &= !tp_passes_conflict(between, review->own) && !writes_buffer(between);
        for (uint32_t index = 0; index < split->first->image_count; index++)
            moves_later &= !tp_pass_touches(between, split->first->images[index].image_id);
    }
    return split->moves_earlier || moves_later;
}

static bool have_same_frame(const struct tp_past_pass *a, const struct tp_past_pass *b)
{
    return a->is_plain && b->is_plain && !a->has_side_effects && !b->has_side_effects &&
           memcmp(&a->area_px, &b->area_px, sizeof(a->area_px)) == 0 && a->layer_count == b->layer_count &&
           a->view_mask == b->view_mask;
}

/* Whether every attachment that is drawn to in one pass is drawn to in the other. */
static bool draws_within(const struct tp_past_pass *inner, const struct tp_past_pass *outer)
{
    for (const struct tp_past_image *image = inner->images; image < inner->images + inner->image_count;
         image++) {
        const struct tp_past_image *same = find_in(outer, image);
        if (!image->is_resolved_to && (!same || same->is_resolved_to))
            return false;
    }
    return true;
}

static bool can_share_tile(const struct tp_past_pass *first, const struct tp_past_pass *second)
{
    bool has_own_depth[2] = {false, false};
    const struct tp_past_pass *passes[] = {first, second};
    for (size_t side = 0; side < 2; side++) {
        for (const struct tp_past_image *image = passes[side]->images;
             image < passes[side]->images + passes[side]->image_count; image++) {
            if (image->sample_count != 1)
                return false;
            has_own_depth[side] |= !image->is_color && !find_in(passes[1 - side], image);
        }
    }
    return !has_own_depth[0] || !has_own_depth[1];
}

struct locality {
    const struct tp_trace_pass *pass;
    const struct tp_past_image **sources; /* By resource: the attachment of the first pass that it is. */
    bool *is_read;
};

static bool is_local(void *context, const struct tp_access_site *site)
{
    const struct locality *locality = context;
    for (const struct tp_trace_access *box = site->accesses.items;
         box < site->accesses.items + site->accesses.count; box++) {
        const struct tp_past_image *source = locality->sources[box->resource];
        if (!source)
            continue;
        if (!site->run || box->writes || box->slice != source->first_layer + site->run->layer)
            return false;
        const uint32_t x = site->run->cell_column * TP_CELL_PX + 2U * site->quad->column;
        const uint32_t y = site->run->cell_row * TP_CELL_PX + 2U * site->quad->row;
        if (box->x < x || box->y < y || box->x + box->width > x + 2 || box->y + box->height > y + 2)
            return false;
        locality->is_read[box->resource] = true;
    }
    return true;
}

/* False when the pass reads any attachment of the first at another pixel. */
static bool find_local_reads(struct tp_review *review, struct split *split)
{
    const struct tp_trace_pass *pass = review->pass;
    struct locality locality = {
        .pass = pass,
        .sources = TP_STORE_NEW(&review->scratch, const struct tp_past_image *, pass->resource_count + 1),
        .is_read = split->is_local = TP_STORE_NEW(&review->scratch, bool, pass->resource_count + 1),
    };
    if (!locality.sources || !locality.is_read)
        return false;
    for (uint32_t index = 0; index < pass->resource_count; index++) {
        for (const struct tp_past_image *image = split->first->images;
             image < split->first->images + split->first->image_count; image++) {
            if (tp_past_image(split->first, &pass->resources[index], image->first_layer) == image)
                locality.sources[index] = image;
        }
    }
    if (!tp_visit_accesses(pass, is_local, &locality))
        return false;
    for (uint32_t place = pass->resource_count; place-- > 0;)
        split->sampled =
            split->is_local[review->resource_order[place]] ? review->resource_order[place] : split->sampled;
    return true;
}

static bool is_read_locally(const struct tp_review *review, const struct split *split,
                            const struct tp_past_image *image)
{
    for (uint32_t index = 0; index < review->pass->resource_count; index++) {
        if (split->is_local[index] &&
            tp_past_image(split->first, &review->pass->resources[index], image->first_layer) == image)
            return true;
    }
    return false;
}

static void drop_local_accesses(const struct tp_trace_run *run, const bool *is_local_resource)
{
    const struct tp_trace_access *from = tp_run_accesses(run);
    struct tp_trace_access *to = (struct tp_trace_access *)from;
    for (struct tp_trace_quad *quad = (struct tp_trace_quad *)run->quads; quad < run->quads + run->quad_count;
         quad++) {
        for (const struct tp_trace_access *end = from + quad->access_count; from < end; from++) {
            if (is_local_resource[from->resource])
                quad->access_count--;
            else
                *to++ = *from;
        }
    }
}

static void price_second(struct tp_review *review, const struct split *split, uint64_t gpus,
                         struct tp_saving *savings)
{
    const struct tp_trace_render *render = &review->pass->render;
    struct tp_draft *draft = tp_draft_of(review);
    if (!draft)
        return;
    for (uint32_t index = 0; index < render->attachment_count; index++) {
        if (find_in(split->first, &review->own->images[index]) &&
            render->attachments[index].load == TP_TRACE_LOAD)
            draft->attachments[index].load = TP_TRACE_DONT_CARE;
    }
    if (split->sampled == UINT32_MAX) {
        tp_price_operations(review, draft, gpus, savings);
        return;
    }
    for (uint32_t command = 0; command < render->command_count; command++) {
        if (!tp_draft_quads(draft, command))
            return;
    }
    for (uint32_t index = 0; index < render->run_starts[render->triangle_count]; index++)
        drop_local_accesses(&draft->runs[index], split->is_local);
    tp_price(review, draft, gpus, savings);
}

/* The first pass's store can go if the second replaces or discards the contents, or is their only reader. */
static void price_first(struct tp_review *review, const struct split *split, uint64_t gpus,
                        struct tp_candidate *candidate)
{
    for (const struct tp_past_image *image = split->first->images;
         image < split->first->images + split->first->image_count; image++) {
        const struct tp_past_image *again = find_in(review->own, image);
        const struct tp_watched_attachment *given =
            again ? &review->attachments[again - review->own->images].given : NULL;
        const bool is_sampled = is_read_locally(review, split, image);
        if (!image->is_stored || !(is_sampled || (given && (given->store || given->discards))))
            continue;
        const uint32_t readers = TP_FACT_READ & ~TP_FACT_LOADED & ~(is_sampled ? TP_FACT_SAMPLED : 0);
        tp_require(candidate,
                   (struct tp_condition){image->store_key, .none_of = readers | TP_FACT_READ_AGAIN});
        for (size_t gpu = 0; image->unwritten && gpu < review->gpu_count; gpu++)
            candidate->savings[gpu].bytes_B +=
                ((gpus >> gpu) & 1) != 0 ? image->unwritten->savings[gpu].bytes_B : 0;
    }
}

static uint64_t count_color_B(const struct tp_past_pass *pass, const struct tp_past_pass *except)
{
    uint64_t size_B = 0;
    for (const struct tp_past_image *image = pass->images; image < pass->images + pass->image_count; image++)
        size_B += image->is_color && !image->is_resolved_to && !(except && find_in(except, image))
                      ? tp_align_up(image->texel_B, 4)
                      : 0;
    return size_B;
}

/* Where either pass is drawn directly, the merged one cannot be priced from the two, so nothing is promised.
 */
static uint64_t find_merging_gpus(const struct tp_review *review, const struct split *split)
{
    const uint64_t color_B = count_color_B(split->first, NULL) + count_color_B(review->own, split->first);
    uint64_t gpus = 0;
    for (size_t gpu = 0; gpu < review->gpu_count; gpu++) {
        const struct tp_profile *profile = &review->profiles[gpu];
        const bool merges = profile->subpass_merging != TP_MERGE_NEVER &&
                            (profile->spill_above_B == 0 || color_B <= profile->spill_above_B);
        if (review->costs[gpu].mode == TP_MODE_BINNED && split->first->costs[gpu].mode == TP_MODE_BINNED &&
            (split->sampled == UINT32_MAX || merges))
            gpus |= UINT64_C(1) << gpu;
    }
    return gpus;
}

static void describe(struct tp_review *review, const struct split *split, struct tp_candidate *candidate)
{
    const char *first = tp_name_pass(review, split->first);
    const char *gap = review->advice->watch.gap.has_barrier ? "Only a barrier lies between them"
                                                            : "Nothing lies between them";
    const char *move = "";
    if (split->between) {
        const char *work = tp_name_pass(review, split->between);
        if (split->between_count > 1)
            work = tp_text_format(review->text, "%s and the %" PRIu32 " after it", work,
                                  split->between_count - 1);
        gap = tp_text_format(review->text, "They are split by %s", work);
        move = tp_text_format(review->text, "Move %s %s both passes. ", work,
                              split->moves_earlier ? "before" : "after");
    }
    if (split->sampled != UINT32_MAX) {
        candidate->subject = tp_name_image(review, &review->pass->resources[split->sampled]);
        candidate->message = tp_text_format(
            review->text,
            "The pass samples %s, which %s stored for it alone, only at each fragment's own pixel. %s.",
            candidate->subject, first, gap);
        candidate->change =
            tp_text_format(review->text,
                           "%sMake the two passes subpasses of one, or use "
                           "VK_KHR_dynamic_rendering_local_read. Read the image with "
                           "subpassLoad, and set its storeOp to VK_ATTACHMENT_STORE_OP_DONT_CARE.",
                           move);
    } else {
        candidate->subject = tp_name_attachment(review, split->shared);
        candidate->message = tp_text_format(review->text, "The pass loads %s, which %s has just stored. %s.",
                                            candidate->subject, first, gap);
        candidate->change = tp_text_format(
            review->text, "%sRecord the draws of both passes in one render pass instance.", move);
    }
    candidate->discards = split->sampled != UINT32_MAX;
}

static void examine(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct split *split = context;
    const uint64_t gpus = find_merging_gpus(review, split);
    if (gpus == 0)
        return;
    price_first(review, split, gpus, candidate);
    /* A pass that is known to have other readers is not worth replaying. */
    for (uint32_t index = 0; index < candidate->condition_count; index++) {
        if ((tp_facts_of(&review->advice->ledger, candidate->conditions[index].key) &
             candidate->conditions[index].none_of) != 0)
            return;
    }
    price_second(review, split, gpus, candidate->savings);
    if (tp_mark_bytes(review, candidate))
        describe(review, split, candidate);
}

/* The latest render pass that wrote anything which this one touches. */
static const struct tp_past_pass *find_first(const struct tp_review *review)
{
    const struct tp_past_pass *past = NULL;
    for (uint64_t action = review->own->action - 1; (past = tp_past_pass(review, action)) != NULL; action--) {
        for (uint32_t index = 0; past->kind == TP_TRACE_RENDER && index < past->image_count; index++) {
            if (past->images[index].is_stored && tp_pass_touches(review->own, past->images[index].image_id) &&
                have_same_frame(past, review->own))
                return past;
        }
    }
    return NULL;
}

void tp_find_split_pass(struct tp_review *review)
{
    struct split split = {.first = find_first(review), .shared = TP_TRACE_NONE, .sampled = UINT32_MAX};
    if (!split.first || !can_move_between(review, &split))
        return;
    uint64_t variant = tp_mix(split.between_count, split.moves_earlier);
    for (uint32_t index = 0; index < split.first->image_count; index++)
        variant = tp_mix(variant, split.first->images[index].store_key);
    const struct tp_topic topic = {TP_FINDING_SPLIT_PASS, split.first->shape, variant};
    if (!find_local_reads(review, &split)) {
        tp_retract(review, topic);
        return;
    }
    for (uint32_t index = review->pass->render.attachment_count; index-- > 0;) {
        if (review->pass->render.attachments[index].load == TP_TRACE_LOAD &&
            !review->attachments[index].is_load_needless && tp_sole_source(review, index) == split.first)
            split.shared = index;
    }
    const bool can_merge = split.sampled != UINT32_MAX
                               ? can_share_tile(split.first, review->own)
                               : split.shared != TP_TRACE_NONE && (draws_within(split.first, review->own) ||
                                                                   draws_within(review->own, split.first));
    if (can_merge)
        tp_propose(review, tp_consider(review, topic, examine, &split));
}

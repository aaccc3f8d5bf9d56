/* fat-gbuffer: so many bytes for each sample that tiles shrink, attachments spill, or subpasses stay apart.
 */
#include "advice/findings/findings.h"
#include "advice/trial/draft.h"
#include "model/memory/compression.h"
#include "model/tiles/tile_size.h"

#include <string.h>

/* What every tiler holds without strain: Arm's 128 bits. */
#define LEAN_B 16
#define NARROW_B 4

struct layout {
    struct tp_tile_size tile; /* The smallest of any hardware pass. */
    uint32_t hardware_passes;
    bool spills;
};

static struct layout lay_out(struct tp_review *review, const struct tp_trace_pass *pass, size_t gpu)
{
    struct tp_replay replay = {.profile = &review->profiles[gpu], .pass = pass, .scratch = review->scratch};
    struct layout layout = {.tile = {UINT16_MAX, UINT16_MAX}};
    struct tp_plan plan;
    for (bool is_ready = tp_plan_init(&plan, &replay); is_ready && tp_plan_next(&plan, &replay);
         layout.hardware_passes++) {
        tp_choose_tile(&plan, &replay);
        if (plan.tile.width_px * plan.tile.height_px < layout.tile.width_px * layout.tile.height_px)
            layout.tile = plan.tile;
        for (uint32_t index = 0; index < pass->render.attachment_count; index++)
            layout.spills |= plan.uses[index].is_in_memory;
    }
    review->scratch = replay.scratch;
    return layout;
}

/* NULL when a lean G-buffer would fare no better. Bins of shared memory follow any size, and so say nothing.
 */
static const char *find_harm(struct tp_review *review, struct layout real, struct layout lean, size_t gpu)
{
    const struct tp_profile *profile = &review->profiles[gpu];
    if (real.hardware_passes > lean.hardware_passes)
        return tp_text_format(review->text, "%s cannot merge its subpasses", profile->name);
    if (real.spills && !lean.spills)
        return tp_text_format(review->text, "%s spills attachments to memory", profile->name);
    if (profile->tile_rule == TP_TILE_RULE_SHARED_MEMORY || profile->tile_rule == TP_TILE_RULE_ENGINE ||
        real.tile.width_px * real.tile.height_px >= lean.tile.width_px * lean.tile.height_px)
        return NULL;
    return tp_text_format(
        review->text, "%s shrinks its tiles from %" PRIu32 "x%" PRIu32 " to %" PRIu32 "x%" PRIu32,
        profile->name, lean.tile.width_px, lean.tile.height_px, real.tile.width_px, real.tile.height_px);
}

static bool is_target(const struct tp_past_image *image)
{
    return image->is_color && !image->is_resolved_to;
}

struct gbuffer {
    uint32_t count;
    uint32_t size_B;
    uint32_t narrow_B; /* With each wide format halved. */
    uint32_t widest;
};

static uint8_t halve(uint8_t texel_B)
{
    return (uint8_t)(texel_B > NARROW_B ? texel_B / 2 : texel_B);
}

/* Only contents that stay on the chip can be priced: no trace says how narrower ones would compress. */
static bool can_price(const struct tp_review *review, const struct tp_draft *narrow, size_t gpu, bool moves)
{
    for (uint32_t index = 0; index < review->pass->render.attachment_count; index++) {
        const struct tp_trace_attachment *attachment = &review->pass->render.attachments[index];
        const struct tp_trace_resource *wide = tp_resource_of(review->pass, index);
        const struct tp_trace_resource *halved = &narrow->resources[attachment->resource];
        const bool compresses =
            tp_compresses(&review->profiles[gpu], wide) || tp_compresses(&review->profiles[gpu], halved);
        if (halved->texel_B != wide->texel_B &&
            (attachment->store || attachment->load == TP_TRACE_LOAD || (moves && compresses)))
            return false;
    }
    return true;
}

static void examine(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct gbuffer *gbuffer = context;
    struct tp_draft *lean = tp_draft_of(review);
    struct tp_draft *narrow = tp_draft_of(review);
    if (!lean || !narrow)
        return;
    for (uint32_t index = 0; index < review->own->image_count; index++) {
        const struct tp_past_image *image = &review->own->images[index];
        if (!is_target(image))
            continue;
        lean->resources[lean->attachments[index].resource].texel_B = NARROW_B;
        narrow->resources[narrow->attachments[index].resource].texel_B = halve(image->texel_B);
    }
    const char *harms = NULL;
    uint64_t priced = 0;
    for (size_t gpu = 0; gpu < review->gpu_count; gpu++) {
        if (review->costs[gpu].mode != TP_MODE_BINNED)
            continue;
        const struct layout real = lay_out(review, review->pass, gpu);
        const char *harm = find_harm(review, real, lay_out(review, &lean->pass, gpu), gpu);
        if (!harm)
            continue;
        /* One example of each harm will do. */
        if (!harms || !strstr(harms, strchr(harm, ' ')))
            harms = harms ? tp_text_format(review->text, "%s; %s", harms, harm) : harm;
        candidate->savings[gpu].matters = true;
        const struct layout after = lay_out(review, &narrow->pass, gpu);
        priced |= (uint64_t)can_price(review, narrow, gpu, after.spills || after.hardware_passes > 1) << gpu;
    }
    if (!harms)
        return;
    tp_price(review, narrow, priced, candidate->savings);
    candidate->subject = tp_name_attachment(review, gbuffer->widest);
    candidate->message = tp_text_format(
        review->text, "The %" PRIu32 " colour attachments take %" PRIu32 " B for each sample, so %s.",
        gbuffer->count, gbuffer->size_B, harms);
    candidate->change =
        tp_text_format(review->text,
                       "Halve the formats of more than 4 B, which leaves %" PRIu32
                       " B: VK_FORMAT_R16G16B16A16_SFLOAT for 16 B, and "
                       "VK_FORMAT_A2B10G10R10_UNORM_PACK32 or VK_FORMAT_B10G11R11_UFLOAT_PACK32 for 8 B. "
                       "Work out positions from depth.",
                       gbuffer->narrow_B);
}

void tp_find_fat_gbuffer(struct tp_review *review)
{
    struct gbuffer gbuffer = {0};
    const struct tp_past_image *images = review->own->images;
    for (uint32_t index = 0; index < review->own->image_count; index++) {
        if (!is_target(&images[index]))
            continue;
        if (gbuffer.count++ == 0 || images[index].texel_B > images[gbuffer.widest].texel_B)
            gbuffer.widest = index;
        gbuffer.size_B += images[index].texel_B;
        gbuffer.narrow_B += halve(images[index].texel_B);
    }
    if (gbuffer.count > 1 && gbuffer.size_B > LEAN_B && review->pass->render.triangle_count > 0)
        tp_propose(review, tp_consider(review, (struct tp_topic){TP_FINDING_FAT_GBUFFER}, examine, &gbuffer));
}

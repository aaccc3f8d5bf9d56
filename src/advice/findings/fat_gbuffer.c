/* fat-gbuffer: so many bytes for each sample that tiles shrink, attachments spill, or subpasses stay apart.
 */
#include "advice/findings/findings.h"
#include "advice/trial/draft.h"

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

/* The format of half the size that holds the same kind of numbers; NULL when the format is narrow already. */
static const struct tp_format *narrower(const struct tp_format *format)
{
    static const VkFormat halves[][2] = {
        {VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT},
        {VK_FORMAT_R32G32B32A32_UINT, VK_FORMAT_R16G16B16A16_UINT},
        {VK_FORMAT_R32G32B32A32_SINT, VK_FORMAT_R16G16B16A16_SINT},
        {VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R16G16_SFLOAT},
        {VK_FORMAT_R32G32_UINT, VK_FORMAT_R16G16_UINT},
        {VK_FORMAT_R32G32_SINT, VK_FORMAT_R16G16_SINT},
        {VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_B10G11R11_UFLOAT_PACK32},
        {VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_A2B10G10R10_UNORM_PACK32},
        {VK_FORMAT_R16G16B16A16_SNORM, VK_FORMAT_R8G8B8A8_SNORM},
        {VK_FORMAT_R16G16B16A16_UINT, VK_FORMAT_R8G8B8A8_UINT},
        {VK_FORMAT_R16G16B16A16_SINT, VK_FORMAT_R8G8B8A8_SINT},
    };
    for (size_t index = 0; index < TP_COUNT_OF(halves); index++) {
        if (halves[index][0] == format->id)
            return tp_format_get(halves[index][1]);
    }
    return NULL;
}

static const struct tp_format *format_of(const struct tp_review *review, uint32_t attachment)
{
    return review->attachments[attachment].given.surface.format;
}

struct gbuffer {
    uint32_t count;
    uint32_t size_B;
    uint32_t narrow_B; /* With each wide format halved. */
    uint32_t widest;
};

/* Marks the GPUs that the pass's size harms, and gives an example of each harm. NULL when there is none. */
static const char *find_harms(struct tp_review *review, struct tp_saving *savings)
{
    struct tp_draft *lean = tp_draft_of(review);
    for (uint32_t index = 0; lean && index < review->own->image_count; index++) {
        if (is_target(&review->own->images[index]))
            lean->resources[lean->attachments[index].resource].texel_B =
                TP_MIN(review->own->images[index].texel_B, NARROW_B);
    }
    const char *harms = NULL;
    for (size_t gpu = 0; lean && gpu < review->gpu_count; gpu++) {
        if (review->costs[gpu].mode != TP_MODE_BINNED)
            continue;
        const char *harm =
            find_harm(review, lay_out(review, review->pass, gpu), lay_out(review, &lean->pass, gpu), gpu);
        const char *without_name = harm ? strchr(harm, ' ') : NULL;
        if (!without_name)
            continue;
        if (!harms || !strstr(harms, without_name))
            harms = harms ? tp_text_format(review->text, "%s; %s", harms, harm) : harm;
        savings[gpu].matters = true;
    }
    return harms;
}

static const char *name_formats(struct tp_review *review)
{
    const char *names = NULL;
    for (uint32_t index = 0; index < review->own->image_count; index++) {
        const struct tp_format *format = format_of(review, index);
        if (!narrower(format))
            continue;
        const char *name = tp_text_format(review->text, "VK_FORMAT_%s for VK_FORMAT_%s",
                                          narrower(format)->name, format->name);
        if (!names || !strstr(names, name))
            names = names ? tp_text_format(review->text, "%s, and %s", names, name) : name;
    }
    return names;
}

/* Elsewhere the saving turns on what stays in the caches from one pass to the next, which no trial follows.
 */
static uint64_t find_tilers(const struct tp_review *review)
{
    uint64_t gpus = 0;
    for (size_t gpu = 0; gpu < review->gpu_count; gpu++)
        gpus |= (uint64_t)(review->costs[gpu].mode == TP_MODE_BINNED) << gpu;
    return gpus;
}

static void examine(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct gbuffer *gbuffer = context;
    const char *harms = find_harms(review, candidate->savings);
    struct tp_draft *draft = harms ? tp_draft_of(review) : NULL;
    if (!draft)
        return;
    for (uint32_t index = 0; index < review->own->image_count; index++) {
        const struct tp_format *format = format_of(review, index);
        if (narrower(format))
            tp_draft_reformat(review, draft, draft->attachments[index].resource, format, narrower(format));
    }
    candidate->priced_gpus = find_tilers(review);
    tp_price(review, draft, candidate->priced_gpus, candidate->savings);
    candidate->sum_key = tp_mix(review->place_key, TP_FINDING_FAT_GBUFFER);
    candidate->subject = tp_name_attachment(review, gbuffer->widest);
    candidate->message = tp_text_format(
        review->text, "The %" PRIu32 " colour attachments take %" PRIu32 " B for each sample, so %s.",
        gbuffer->count, gbuffer->size_B, harms);
    candidate->change = tp_text_format(review->text,
                                       "Where the data allows, use %s. That leaves %" PRIu32
                                       " B. Work out positions from depth.",
                                       name_formats(review), gbuffer->narrow_B);
}

/* Returns the finding that the pass gives rise to, or NULL. The first pass that draws to an image speaks for
 * it. */
static const struct tp_candidate *look_at_targets(struct tp_review *review)
{
    struct gbuffer gbuffer = {0};
    const struct tp_past_image *images = review->own->images;
    for (uint32_t index = 0; index < review->pass->render.attachment_count; index++) {
        const struct tp_watched_image *image = review->attachments[index].image;
        if (image && image->gbuffer &&
            image->gbuffer->sum_key != tp_mix(review->place_key, TP_FINDING_FAT_GBUFFER))
            return NULL;
        if (!is_target(&images[index]))
            continue;
        if (gbuffer.count++ == 0 || images[index].texel_B > images[gbuffer.widest].texel_B)
            gbuffer.widest = index;
        gbuffer.size_B += images[index].texel_B;
        gbuffer.narrow_B +=
            narrower(format_of(review, index)) ? images[index].texel_B / 2 : images[index].texel_B;
    }
    if (gbuffer.size_B <= LEAN_B || gbuffer.narrow_B == gbuffer.size_B ||
        review->pass->render.triangle_count == 0)
        return NULL;
    const struct tp_candidate *candidate =
        tp_consider(review, (struct tp_topic){TP_FINDING_FAT_GBUFFER}, examine, &gbuffer);
    if (!candidate || !candidate->message)
        return NULL;
    tp_propose(review, candidate);
    for (uint32_t index = 0; index < review->pass->render.attachment_count; index++) {
        struct tp_watched_image *image = review->attachments[index].image;
        if (image && narrower(image->description.format))
            image->gbuffer = candidate;
    }
    return candidate;
}

static const struct tp_watched_image *find_gbuffer_image(const struct tp_review *review, uint32_t resource)
{
    const struct tp_watched_image *image =
        tp_find_image(&review->advice->watch, review->pass->resources[resource].id);
    return image && image->gbuffer ? image : NULL;
}

/* Each other pass that touches the images has a share in the saving. */
static void examine_share(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct tp_candidate *whole = context;
    struct tp_draft *draft = tp_draft_of(review);
    if (!draft)
        return;
    for (uint32_t index = 0; index < review->pass->resource_count; index++) {
        const struct tp_watched_image *image = find_gbuffer_image(review, index);
        if (image && image->gbuffer->sum_key == whole->sum_key)
            tp_draft_reformat(review, draft, index, image->description.format,
                              narrower(image->description.format));
    }
    tp_price(review, draft, whole->priced_gpus, candidate->savings);
    candidate->sum_key = whole->sum_key;
    candidate->subject = whole->subject;
    candidate->message = whole->message;
    candidate->change = whole->change;
}

void tp_find_fat_gbuffer(struct tp_review *review)
{
    if (look_at_targets(review))
        return;
    for (uint32_t place = 0; place < review->pass->resource_count; place++) {
        const struct tp_watched_image *image = find_gbuffer_image(review, review->resource_order[place]);
        if (!image)
            continue;
        const struct tp_topic topic = {TP_FINDING_FAT_GBUFFER, image->gbuffer->sum_key};
        tp_propose(review, tp_consider(review, topic, examine_share, image->gbuffer));
        return;
    }
}

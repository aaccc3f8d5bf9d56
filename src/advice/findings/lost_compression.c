/* lost-compression: a flag that the program never makes use of keeps an image from being compressed. */
#include "advice/findings/findings.h"
#include "advice/trial/draft.h"
#include "model/memory/compression.h"

static const struct {
    enum tp_resource_flag flag;
    const char *name;
    const char *idleness;
} flags[] = {
    {TP_RESOURCE_STORAGE, "VK_IMAGE_USAGE_STORAGE_BIT", "no storage image descriptor names it"},
    {TP_RESOURCE_MUTABLE, "VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT", "no view of it has another format"},
    {TP_RESOURCE_HOST_TRANSFER, "VK_IMAGE_USAGE_HOST_TRANSFER_BIT", "the host never copies it"},
};

struct loss {
    const struct tp_trace_resource *resource;
    const struct tp_watched_image *image;
};

static uint64_t find_gaining_gpus(const struct tp_review *review, const struct tp_trace_resource *resource,
                                  uint32_t dropped_flags)
{
    struct tp_trace_resource plain = *resource;
    plain.flags &= ~dropped_flags;
    uint64_t gpus = 0;
    for (size_t gpu = 0; gpu < review->gpu_count; gpu++)
        gpus |= (uint64_t)(tp_compresses(&review->profiles[gpu], &plain) &&
                           !tp_compresses(&review->profiles[gpu], resource))
                << gpu;
    return gpus;
}

/* The flags that are not used, and that stand in the way on some GPU. */
static uint32_t find_idle_flags(const struct tp_review *review, const struct loss *loss)
{
    uint32_t idle = 0;
    for (size_t index = 0; index < TP_COUNT_OF(flags); index++)
        idle |= flags[index].flag & loss->resource->flags & ~loss->image->used_flags;
    const uint64_t gpus = find_gaining_gpus(review, loss->resource, idle);
    for (size_t index = 0; index < TP_COUNT_OF(flags); index++) {
        if (find_gaining_gpus(review, loss->resource, idle & ~flags[index].flag) == gpus)
            idle &= ~flags[index].flag;
    }
    return idle;
}

/* Each pass that touches the image has a share in the saving. */
static void examine(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct loss *loss = context;
    const uint32_t idle = loss->image->idle_flags;
    struct tp_draft *draft = tp_draft_of(review);
    if (!draft)
        return;
    for (uint32_t index = 0; index < draft->pass.resource_count; index++)
        draft->resources[index].flags &=
            draft->resources[index].id == loss->resource->id ? ~idle : UINT32_MAX;
    tp_price(review, draft, find_gaining_gpus(review, loss->resource, idle), candidate->savings);
    tp_mark_bytes(review, candidate);

    const char *names = NULL;
    const char *reasons = NULL;
    for (size_t index = 0; index < TP_COUNT_OF(flags); index++) {
        if ((idle & flags[index].flag) == 0)
            continue;
        names =
            names ? tp_text_format(review->text, "%s and %s", names, flags[index].name) : flags[index].name;
        reasons = reasons ? tp_text_format(review->text, "%s, and %s", reasons, flags[index].idleness)
                          : flags[index].idleness;
    }
    candidate->sum_key = loss->image->compression_key;
    tp_require(candidate, (struct tp_condition){candidate->sum_key, .none_of = TP_FACT_NEEDED});
    candidate->subject = tp_name_image(review, loss->resource);
    candidate->message =
        tp_text_format(review->text, "Compression is off for %s because it has %s, though %s.",
                       candidate->subject, names, reasons);
    candidate->change = tp_text_format(
        review->text, "Create the %s without %s.",
        loss->image->description.is_presentable ? "swapchain so that its images are" : "image", names);
}

void tp_find_lost_compression(struct tp_review *review)
{
    const struct tp_trace_pass *pass = review->pass;
    /* The first pass that draws to an image names it, so that images which take turns make one finding. */
    for (uint32_t index = 0; index < pass->render.attachment_count; index++) {
        struct tp_watched_image *image = review->attachments[index].image;
        if (!image || image->compression_key != 0)
            continue;
        image->compression_key = tp_mix(tp_mix(review->place_key, index), TP_FINDING_LOST_COMPRESSION);
        image->idle_flags = find_idle_flags(review, &(struct loss){tp_resource_of(pass, index), image});
    }
    uint32_t last_id = 0;
    for (uint32_t place = 0; place < pass->resource_count; place++) {
        const struct tp_trace_resource *resource = &pass->resources[review->resource_order[place]];
        const struct loss loss = {
            resource, resource->id != last_id ? tp_find_image(&review->advice->watch, resource->id) : NULL};
        last_id = resource->id;
        if (loss.image && loss.image->idle_flags != 0 &&
            (tp_facts_of(&review->advice->ledger, loss.image->compression_key) & TP_FACT_NEEDED) == 0)
            tp_propose(review, tp_consider(review,
                                           (struct tp_topic){TP_FINDING_LOST_COMPRESSION,
                                                             loss.image->compression_key},
                                           examine, &loss));
    }
}

/* not-transient: an attachment never leaves the tile, but has real memory. */
#include "advice/findings/findings.h"
#include "advice/trial/draft.h"

static uint64_t key_of(const struct tp_review *review, uint32_t attachment)
{
    return tp_mix(review->attachments[attachment].load_key, TP_FINDING_NOT_TRANSIENT);
}

static void examine(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const uint32_t attachment = *(const uint32_t *)context;
    const struct tp_image *image = &review->attachments[attachment].image->description;
    if (image->size_B < TP_LEAST_SAVING_B || !tp_mark_tilers(review, candidate))
        return;
    tp_require(candidate, (struct tp_condition){key_of(review, attachment), .none_of = TP_FACT_NEEDED});
    candidate->discards = true;
    candidate->subject = tp_name_attachment(review, attachment);
    candidate->message = tp_text_format(
        review->text, "Nothing loads, stores, samples or copies %s, yet it takes %s of memory.",
        candidate->subject, tp_name_size(review, image->size_B));
    if ((image->usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) != 0)
        candidate->change = "Bind it to a memory type with VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT.";
    else
        candidate->change = "Create it with VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT and only attachment "
                            "usages, and bind it to a "
                            "memory type with VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT.";
}

/* Whether any aspect of the image is loaded or stored by this pass. */
static bool leaves_tile(const struct tp_review *review, const struct tp_watched_image *image)
{
    for (uint32_t index = 0; index < review->pass->render.attachment_count; index++) {
        const struct tp_open_attachment *open = &review->attachments[index];
        if (open->image == image &&
            (open->given.store || open->given.load == TP_TRACE_LOAD || open->given.keeps_unloaded))
            return true;
    }
    return image->has_left_tile;
}

void tp_find_not_transient(struct tp_review *review)
{
    for (uint32_t index = 0; index < review->pass->render.attachment_count; index++) {
        struct tp_watched_image *image = review->attachments[index].image;
        if (!image || image->is_lazy || image->description.is_presentable || leaves_tile(review, image))
            continue;
        /* The first pass that uses an image speaks for it. */
        if (image->transient_key == 0)
            image->transient_key = key_of(review, index);
        if (image->transient_key == key_of(review, index))
            tp_propose(review, tp_consider(review, (struct tp_topic){TP_FINDING_NOT_TRANSIENT, index},
                                           examine, &index));
    }
}

/* Fills undefined contents with a value that shows. */
#include "vulkan/command/poison.h"

#include "gpu/transfer/region.h"

#define POISON_DEPTH 0.5F
#define POISON_STENCIL 0xA5

static bool is_wanted(const struct tp_executor *executor)
{
    return tp_debugging(&executor->device->settings, TP_DEBUG_POISON);
}

static void pack_poison(const struct tp_format *format, uint32_t texel[4])
{
    VkClearValue value = {.color.float32 = {1, 0, 1, 1}};
    if ((format->aspects & VK_IMAGE_ASPECT_COLOR_BIT) == 0)
        value.depthStencil = (VkClearDepthStencilValue){POISON_DEPTH, POISON_STENCIL};
    tp_pack_clear_value(format, format->aspects, &value, texel);
}

static void fill(struct tp_executor *executor, const struct tp_surface *surface, uint32_t layer,
                 VkRect2D area)
{
    const struct tp_format *format = surface->format;
    if (!surface->data || layer >= surface->layer_count || format->block_width_px > 1 ||
        surface->image->format->compression != TP_COMPRESSION_NONE)
        return;
    uint32_t texel[4];
    pack_poison(format, texel);
    tp_executor_wait_for_tiles(executor);
    const uint32_t end_x = TP_MIN((uint32_t)area.offset.x + area.extent.width, surface->width_px);
    const uint32_t end_y = TP_MIN((uint32_t)area.offset.y + area.extent.height, surface->height_px);
    for (uint64_t sample = 0; sample < surface->sample_count; sample++) {
        for (uint32_t y = (uint32_t)area.offset.y; y < end_y; y++) {
            for (uint32_t x = (uint32_t)area.offset.x; x < end_x; x++)
                memcpy(tp_surface_block(surface, x, y, layer) + sample * surface->sample_pitch_B, texel,
                       TP_MIN(format->block_size_B, sizeof(texel)));
        }
    }
}

static VkRect2D whole_of(const struct tp_surface *surface)
{
    return (VkRect2D){.extent = {surface->width_px, surface->height_px}};
}

static void fill_attachment(struct tp_executor *executor, const struct tp_pass_description *pass,
                            const struct tp_attachment *attachment, VkRect2D area)
{
    for (uint32_t layer = 0; layer < pass->layer_count; layer++) {
        if (attachment->view_mask == 0 || ((attachment->view_mask >> layer) & 1) != 0)
            fill(executor, &attachment->surface, layer, area);
    }
}

void tp_poison_loads(struct tp_executor *executor, struct tp_pass_description *pass)
{
    if (!is_wanted(executor) || pass->attachment_count == 0)
        return;
    struct tp_attachment *attachments =
        tp_executor_copy_for_pass(executor, pass->attachments, pass->attachment_count * sizeof(*attachments));
    if (!attachments)
        return;
    pass->attachments = attachments;
    for (struct tp_attachment *attachment = attachments; attachment < attachments + pass->attachment_count;
         attachment++) {
        if (attachment->load == TP_LOAD_DONT_CARE)
            pack_poison(attachment->surface.format, attachment->clear_texel);
        if (attachment->initial_layout == VK_IMAGE_LAYOUT_UNDEFINED)
            fill_attachment(executor, pass, attachment, whole_of(&attachment->surface));
    }
}

void tp_poison_discards(struct tp_executor *executor, const struct tp_pass_description *pass)
{
    for (uint32_t index = 0; is_wanted(executor) && index < pass->attachment_count; index++) {
        if (pass->attachments[index].discards)
            fill_attachment(executor, pass, &pass->attachments[index], pass->area);
    }
}

static void fill_level(struct tp_executor *executor, const struct tp_barrier *barrier,
                       VkImageAspectFlags aspect, uint32_t level)
{
    const VkImageSubresourceLayers layers = {aspect, level, barrier->range.baseArrayLayer,
                                             barrier->range.layerCount};
    const struct tp_surface surface = tp_region_whole(barrier->image, layers).surface;
    for (uint32_t layer = 0; layer < surface.layer_count; layer++)
        fill(executor, &surface, layer, whole_of(&surface));
}

void tp_poison_transition(struct tp_executor *executor, const struct tp_barrier *barrier)
{
    const struct tp_image *image = barrier->image;
    if (!is_wanted(executor) || !image || barrier->old_layout != VK_IMAGE_LAYOUT_UNDEFINED ||
        barrier->new_layout == barrier->old_layout || image->type == VK_IMAGE_TYPE_3D ||
        (image->format->plane_count > 1 && (image->format->aspects & VK_IMAGE_ASPECT_DEPTH_BIT) == 0))
        return;
    TP_FOR_EACH_ASPECT (aspect, barrier->range.aspectMask) {
        for (uint32_t level = barrier->range.baseMipLevel; level < tp_range_end_level(image, &barrier->range);
             level++)
            fill_level(executor, barrier, aspect, level);
    }
}

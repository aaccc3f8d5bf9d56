/* Framebuffers, and the tiles that they are drawn in. */
#include "vulkan/device.h"
#include "vulkan/pipeline/pass_plan.h"
#include "vulkan/pipeline/render_pass.h"

#include <string.h>

static struct tp_framebuffer *create_framebuffer(struct tp_device *device,
                                                 const VkFramebufferCreateInfo *info,
                                                 const VkAllocationCallbacks *allocator,
                                                 struct tp_arena *scratch)
{
    const struct tp_pass_layout *layout = &tp_render_pass_from_handle(info->renderPass)->layout;
    const struct tp_planned_subpass *plan =
        tp_pass_plan(scratch, &(struct tp_pass_instance){.layout = layout});
    if (!plan)
        return NULL;

    uint32_t view_count = (info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) ? 0 : info->attachmentCount;
    size_t size_B = sizeof(struct tp_framebuffer) + view_count * sizeof(VkImageView) +
                    layout->subpass_count * sizeof(VkExtent2D);
    struct tp_framebuffer *framebuffer =
        tp_object_create(device, allocator, size_B, VK_OBJECT_TYPE_FRAMEBUFFER);
    if (!framebuffer)
        return NULL;

    framebuffer->width_px = info->width;
    framebuffer->height_px = info->height;
    framebuffer->layer_count = info->layers;
    framebuffer->apron_px = layout->apron_px;
    for (uint32_t index = 0; index < view_count; index++)
        framebuffer->views[index] = info->pAttachments[index];

    /* The render pass may be destroyed before the framebuffer is asked about its tiles. */
    framebuffer->tile_sizes = (VkExtent2D *)&framebuffer->views[view_count];
    for (uint32_t index = 0; index < layout->subpass_count; index++) {
        if (tp_begins_pass(&plan[index]))
            framebuffer->tile_sizes[framebuffer->pass_count++] = tp_gpu_tile_size(plan[index].pass);
    }
    return framebuffer;
}

VkResult tp_CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkFramebuffer *handle)
{
    struct tp_arena scratch = {0};
    struct tp_framebuffer *framebuffer =
        create_framebuffer(tp_device_from_handle(device), info, allocator, &scratch);
    tp_arena_free(&scratch);
    if (!framebuffer)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *handle = tp_framebuffer_to_handle(framebuffer);
    return VK_SUCCESS;
}

void tp_DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer, const VkAllocationCallbacks *allocator)
{
    tp_object_destroy(tp_device_from_handle(device), allocator, tp_framebuffer_from_handle(framebuffer));
}

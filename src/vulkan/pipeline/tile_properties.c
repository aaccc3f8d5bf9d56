/* Tells programs the size of the tiles that their passes are drawn in. */
#include "gpu/gpu.h"
#include "vulkan/pipeline/render_pass.h"
#include "vulkan/pipeline/rendering_info.h"

/* The largest of the tiles, which are powers of two, so that it is a multiple of them all. */
static VkExtent2D granularity_of(const struct tp_pass_layout *layout)
{
    struct tp_arena scratch = {0};
    const struct tp_planned_subpass *plan =
        tp_pass_plan(&scratch, &(struct tp_pass_instance){.layout = layout});
    VkExtent2D granularity = {1, 1};
    for (uint32_t index = 0; plan && index < layout->subpass_count; index++) {
        if (!tp_begins_pass(&plan[index]))
            continue;
        VkExtent2D tile = tp_gpu_tile_size(plan[index].pass);
        granularity.width = TP_MAX(granularity.width, tile.width);
        granularity.height = TP_MAX(granularity.height, tile.height);
    }
    tp_arena_free(&scratch);
    return granularity;
}

void tp_GetRenderAreaGranularity(VkDevice device, VkRenderPass render_pass, VkExtent2D *granularity)
{
    *granularity = granularity_of(&tp_render_pass_from_handle(render_pass)->layout);
}

static uint32_t add_slot(struct tp_pass_layout *layout, VkFormat format, VkImageAspectFlags aspect)
{
    const struct tp_format *plane = tp_aspect_format(format, aspect);
    if (!plane)
        return TP_NO_SLOT;
    layout->slots[layout->slot_count] =
        (struct tp_slot){.format = plane, .aspect = aspect, .sample_count = 1};
    return tp_subpass_layout_use(layout->subpasses, layout->slot_count++, TP_SLOT_WRITTEN);
}

void tp_GetRenderingAreaGranularity(VkDevice device, const VkRenderingAreaInfo *info, VkExtent2D *granularity)
{
    struct tp_slot slots[TP_MAX_COLOR_TARGETS + 2];
    struct tp_subpass_layout subpass;
    struct tp_pass_layout layout = {.slots = slots, .subpass_count = 1, .subpasses = &subpass};

    tp_subpass_layout_init(&subpass, info->viewMask);
    for (uint32_t color = 0; color < info->colorAttachmentCount; color++)
        subpass.colors[color] =
            add_slot(&layout, info->pColorAttachmentFormats[color], VK_IMAGE_ASPECT_COLOR_BIT);
    subpass.depth = add_slot(&layout, info->depthAttachmentFormat, VK_IMAGE_ASPECT_DEPTH_BIT);
    subpass.stencil = add_slot(&layout, info->stencilAttachmentFormat, VK_IMAGE_ASPECT_STENCIL_BIT);
    *granularity = granularity_of(&layout);
}

static void fill_tile_properties(VkTilePropertiesQCOM *properties, VkExtent2D tile_size,
                                 VkExtent2D apron_size)
{
    properties->tileSize = (VkExtent3D){tile_size.width, tile_size.height, 1};
    properties->apronSize = apron_size;
    properties->origin = (VkOffset2D){0, 0};
}

VkResult tp_GetFramebufferTilePropertiesQCOM(VkDevice device, VkFramebuffer handle, uint32_t *count,
                                             VkTilePropertiesQCOM *properties)
{
    const struct tp_framebuffer *framebuffer = tp_framebuffer_from_handle(handle);
    struct tp_listing listing = tp_listing_begin(count, properties);
    for (uint32_t pass = 0; pass < framebuffer->pass_count; pass++) {
        if (tp_listing_add(&listing))
            fill_tile_properties(&properties[listing.last], framebuffer->tile_sizes[pass],
                                 framebuffer->apron_px);
    }
    return listing.result;
}

VkResult tp_GetDynamicRenderingTilePropertiesQCOM(VkDevice device, const VkRenderingInfo *info,
                                                  VkTilePropertiesQCOM *properties)
{
    struct tp_arena scratch = {0};
    struct tp_pass_instance instance;
    const struct tp_planned_subpass *plan =
        tp_rendering_info_read(&scratch, info, &instance) ? tp_pass_plan(&scratch, &instance) : NULL;
    if (plan)
        fill_tile_properties(properties, tp_gpu_tile_size(plan->pass), plan->pass->apron_px);
    tp_arena_free(&scratch);
    return plan ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

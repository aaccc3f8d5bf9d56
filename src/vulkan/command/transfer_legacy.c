/* Repacks the copy commands of Vulkan 1.0 into their newest forms. */
#include "vulkan/command/command_buffer.h"

/* The regions of copies and of resolves are two types with the same members. */
#define IMAGE_REGION_OF(old)                    \
    {                                           \
        .srcSubresource = (old).srcSubresource, \
        .srcOffset = (old).srcOffset,           \
        .dstSubresource = (old).dstSubresource, \
        .dstOffset = (old).dstOffset,           \
        .extent = (old).extent,                 \
    }

static void *allocate(VkCommandBuffer handle, uint32_t count, size_t size_B)
{
    return tp_arena_allocate(&tp_command_buffer_from_handle(handle)->arena, count * size_B);
}

void tp_CmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer destination, uint32_t count,
                      const VkBufferCopy *old)
{
    VkBufferCopy2 *regions = allocate(handle, count, sizeof(*regions));
    for (uint32_t index = 0; regions && index < count; index++) {
        regions[index] = (VkBufferCopy2){
            .srcOffset = old[index].srcOffset,
            .dstOffset = old[index].dstOffset,
            .size = old[index].size,
        };
    }
    VkCopyBufferInfo2 info = {
        .srcBuffer = source,
        .dstBuffer = destination,
        .regionCount = count,
        .pRegions = regions,
    };
    if (regions)
        tp_CmdCopyBuffer2(handle, &info);
}

static const VkBufferImageCopy2 *repack_buffer_image_copies(VkCommandBuffer handle, uint32_t count,
                                                            const VkBufferImageCopy *old)
{
    VkBufferImageCopy2 *regions = allocate(handle, count, sizeof(*regions));
    for (uint32_t index = 0; regions && index < count; index++) {
        regions[index] = (VkBufferImageCopy2){
            .bufferOffset = old[index].bufferOffset,
            .bufferRowLength = old[index].bufferRowLength,
            .bufferImageHeight = old[index].bufferImageHeight,
            .imageSubresource = old[index].imageSubresource,
            .imageOffset = old[index].imageOffset,
            .imageExtent = old[index].imageExtent,
        };
    }
    return regions;
}

void tp_CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer source, VkImage destination,
                             VkImageLayout layout, uint32_t count, const VkBufferImageCopy *old)
{
    const VkBufferImageCopy2 *regions = repack_buffer_image_copies(handle, count, old);
    VkCopyBufferToImageInfo2 info = {
        .srcBuffer = source,
        .dstImage = destination,
        .dstImageLayout = layout,
        .regionCount = count,
        .pRegions = regions,
    };
    if (regions)
        tp_CmdCopyBufferToImage2(handle, &info);
}

void tp_CmdCopyImageToBuffer(VkCommandBuffer handle, VkImage source, VkImageLayout layout,
                             VkBuffer destination, uint32_t count, const VkBufferImageCopy *old)
{
    const VkBufferImageCopy2 *regions = repack_buffer_image_copies(handle, count, old);
    VkCopyImageToBufferInfo2 info = {
        .srcImage = source,
        .srcImageLayout = layout,
        .dstBuffer = destination,
        .regionCount = count,
        .pRegions = regions,
    };
    if (regions)
        tp_CmdCopyImageToBuffer2(handle, &info);
}

void tp_CmdCopyImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout, VkImage destination,
                     VkImageLayout destination_layout, uint32_t count, const VkImageCopy *old)
{
    VkImageCopy2 *regions = allocate(handle, count, sizeof(*regions));
    for (uint32_t index = 0; regions && index < count; index++)
        regions[index] = (VkImageCopy2)IMAGE_REGION_OF(old[index]);
    VkCopyImageInfo2 info = {
        .srcImage = source,
        .srcImageLayout = source_layout,
        .dstImage = destination,
        .dstImageLayout = destination_layout,
        .regionCount = count,
        .pRegions = regions,
    };
    if (regions)
        tp_CmdCopyImage2(handle, &info);
}

void tp_CmdResolveImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout,
                        VkImage destination, VkImageLayout destination_layout, uint32_t count,
                        const VkImageResolve *old)
{
    VkImageResolve2 *regions = allocate(handle, count, sizeof(*regions));
    for (uint32_t index = 0; regions && index < count; index++)
        regions[index] = (VkImageResolve2)IMAGE_REGION_OF(old[index]);
    VkResolveImageInfo2 info = {
        .srcImage = source,
        .srcImageLayout = source_layout,
        .dstImage = destination,
        .dstImageLayout = destination_layout,
        .regionCount = count,
        .pRegions = regions,
    };
    if (regions)
        tp_CmdResolveImage2(handle, &info);
}

void tp_CmdBlitImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout, VkImage destination,
                     VkImageLayout destination_layout, uint32_t count, const VkImageBlit *old,
                     VkFilter filter)
{
    VkImageBlit2 *regions = allocate(handle, count, sizeof(*regions));
    for (uint32_t index = 0; regions && index < count; index++) {
        regions[index] = (VkImageBlit2){
            .srcSubresource = old[index].srcSubresource,
            .srcOffsets = {old[index].srcOffsets[0], old[index].srcOffsets[1]},
            .dstSubresource = old[index].dstSubresource,
            .dstOffsets = {old[index].dstOffsets[0], old[index].dstOffsets[1]},
        };
    }
    VkBlitImageInfo2 info = {
        .srcImage = source,
        .srcImageLayout = source_layout,
        .dstImage = destination,
        .dstImageLayout = destination_layout,
        .filter = filter,
        .regionCount = count,
        .pRegions = regions,
    };
    if (regions)
        tp_CmdBlitImage2(handle, &info);
}

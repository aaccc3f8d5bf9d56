/* Repacks the render pass create info of Vulkan 1.0 into the newest form. */
#include "util/arena.h"
#include "vulkan/object.h"

/* Here and below, a failure is noted in the arena. */
static VkAttachmentReference2 *repack_references(struct tp_arena *arena, const VkAttachmentReference *old,
                                                 uint32_t count)
{
    VkAttachmentReference2 *references = old ? TP_ARENA_NEW(arena, VkAttachmentReference2, count) : NULL;
    for (uint32_t index = 0; references && index < count; index++) {
        references[index] = (VkAttachmentReference2){
            .sType = VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2,
            .attachment = old[index].attachment,
            .layout = old[index].layout,
        };
    }
    return references;
}

static const VkSubpassDescription2 *repack_subpasses(struct tp_arena *arena,
                                                     const VkRenderPassCreateInfo *info)
{
    const VkRenderPassMultiviewCreateInfo *multiview =
        TP_FIND(info->pNext, RENDER_PASS_MULTIVIEW_CREATE_INFO);
    VkSubpassDescription2 *subpasses = TP_ARENA_NEW(arena, VkSubpassDescription2, info->subpassCount);
    for (uint32_t index = 0; subpasses && index < info->subpassCount; index++) {
        const VkSubpassDescription *old = &info->pSubpasses[index];
        subpasses[index] = (VkSubpassDescription2){
            .sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
            .flags = old->flags,
            .pipelineBindPoint = old->pipelineBindPoint,
            .viewMask = multiview && multiview->subpassCount > 0 ? multiview->pViewMasks[index] : 0,
            .inputAttachmentCount = old->inputAttachmentCount,
            .pInputAttachments = repack_references(arena, old->pInputAttachments, old->inputAttachmentCount),
            .colorAttachmentCount = old->colorAttachmentCount,
            .pColorAttachments = repack_references(arena, old->pColorAttachments, old->colorAttachmentCount),
            .pResolveAttachments =
                repack_references(arena, old->pResolveAttachments, old->colorAttachmentCount),
            .pDepthStencilAttachment = repack_references(arena, old->pDepthStencilAttachment, 1),
            .preserveAttachmentCount = old->preserveAttachmentCount,
            .pPreserveAttachments = old->pPreserveAttachments,
        };
    }
    return subpasses;
}

static const VkAttachmentDescription2 *repack_attachments(struct tp_arena *arena,
                                                          const VkRenderPassCreateInfo *info)
{
    VkAttachmentDescription2 *attachments =
        TP_ARENA_NEW(arena, VkAttachmentDescription2, info->attachmentCount);
    for (uint32_t index = 0; attachments && index < info->attachmentCount; index++) {
        const VkAttachmentDescription *old = &info->pAttachments[index];
        attachments[index] = (VkAttachmentDescription2){
            .sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
            .flags = old->flags,
            .format = old->format,
            .samples = old->samples,
            .loadOp = old->loadOp,
            .storeOp = old->storeOp,
            .stencilLoadOp = old->stencilLoadOp,
            .stencilStoreOp = old->stencilStoreOp,
            .initialLayout = old->initialLayout,
            .finalLayout = old->finalLayout,
        };
    }
    return attachments;
}

static const VkSubpassDependency2 *repack_dependencies(struct tp_arena *arena,
                                                       const VkRenderPassCreateInfo *info)
{
    VkSubpassDependency2 *dependencies = TP_ARENA_NEW(arena, VkSubpassDependency2, info->dependencyCount);
    for (uint32_t index = 0; dependencies && index < info->dependencyCount; index++) {
        const VkSubpassDependency *old = &info->pDependencies[index];
        dependencies[index] = (VkSubpassDependency2){
            .sType = VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2,
            .srcSubpass = old->srcSubpass,
            .dstSubpass = old->dstSubpass,
            .srcStageMask = old->srcStageMask,
            .dstStageMask = old->dstStageMask,
            .srcAccessMask = old->srcAccessMask,
            .dstAccessMask = old->dstAccessMask,
            .dependencyFlags = old->dependencyFlags,
        };
    }
    return dependencies;
}

VkResult tp_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkRenderPass *handle)
{
    struct tp_arena arena = {0};
    VkRenderPassCreateInfo2 repacked = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
        .pNext = info->pNext,
        .flags = info->flags,
        .attachmentCount = info->attachmentCount,
        .pAttachments = repack_attachments(&arena, info),
        .subpassCount = info->subpassCount,
        .pSubpasses = repack_subpasses(&arena, info),
        .dependencyCount = info->dependencyCount,
        .pDependencies = repack_dependencies(&arena, info),
    };
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : tp_CreateRenderPass2(device, &repacked, allocator, handle);
    tp_arena_free(&arena);
    return result;
}

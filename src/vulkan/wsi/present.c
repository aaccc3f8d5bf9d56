/* Acquiring and presenting a swapchain's images. */
#include "vulkan/queue.h"
#include "vulkan/wsi/swapchain.h"

/* The order in which the specification ranks the results of a present, best first. */
static int severity_of(VkResult result)
{
    static const VkResult ranking[] = {VK_SUCCESS, VK_SUBOPTIMAL_KHR, VK_ERROR_OUT_OF_DATE_KHR,
                                       VK_ERROR_SURFACE_LOST_KHR};
    int severity = 0;
    while (severity < (int)TP_COUNT_OF(ranking) && ranking[severity] != result)
        severity++;
    return severity;
}

static VkResult worse_of(VkResult first, VkResult second)
{
    return severity_of(second) > severity_of(first) ? second : first;
}

/* Both the program's thread and the queue's come here. */
static VkResult note_status(struct tp_swapchain *swapchain, VkResult result)
{
    VkResult status = swapchain->status;
    while (!atomic_compare_exchange_weak(&swapchain->status, &status, worse_of(status, result)))
        continue;
    return worse_of(status, result);
}

/* The image that was presented longest ago, or NULL when the program holds them all. */
static struct tp_swapchain_image *next_image(struct tp_swapchain *swapchain)
{
    struct tp_swapchain_image *oldest = NULL;
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        struct tp_swapchain_image *image = &swapchain->images[i];
        if (!image->is_acquired && (!oldest || image->present_serial < oldest->present_serial))
            oldest = image;
    }
    return oldest;
}

static uint32_t index_of(const struct tp_swapchain_image *image)
{
    return (uint32_t)(image - image->swapchain->images);
}

static VkResult wait_until_free(struct tp_swapchain_image *image, uint64_t deadline_ns)
{
    struct tp_swapchain *swapchain = image->swapchain;
    const struct tp_window_system *system = swapchain->window->system;
    VkResult result = tp_queue_wait(swapchain->device->queue, image->present_serial, deadline_ns);
    if (result != VK_SUCCESS)
        return result;
    result = system->reclaim ? system->reclaim(swapchain, index_of(image), deadline_ns) : VK_SUCCESS;
    return result == VK_TIMEOUT ? result : note_status(swapchain, result);
}

VkResult tp_AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR *info, uint32_t *index)
{
    struct tp_swapchain *swapchain = tp_swapchain_from_handle(info->swapchain);
    if (swapchain->is_retired)
        return VK_ERROR_OUT_OF_DATE_KHR;
    struct tp_swapchain_image *image = next_image(swapchain);
    VkResult result = image ? wait_until_free(image, tp_deadline_after(info->timeout)) : VK_TIMEOUT;
    if (result == VK_TIMEOUT)
        return info->timeout == 0 ? VK_NOT_READY : VK_TIMEOUT;
    if (result < VK_SUCCESS)
        return result;

    image->is_acquired = true;
    *index = index_of(image);
    if (info->semaphore)
        tp_semaphore_signal(swapchain->device, tp_semaphore_prepare_signal(info->semaphore, 0));
    tp_fence_signal(swapchain->device, tp_fence_from_handle(info->fence));
    return result;
}

VkResult tp_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout_ns,
                                VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    VkAcquireNextImageInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACQUIRE_NEXT_IMAGE_INFO_KHR,
        .swapchain = swapchain,
        .timeout = timeout_ns,
        .semaphore = semaphore,
        .fence = fence,
        .deviceMask = 1,
    };
    return tp_AcquireNextImage2KHR(device, &info, index);
}

static void show(struct tp_swapchain_image *image)
{
    struct tp_swapchain *swapchain = image->swapchain;
    if (swapchain->window->system->present && swapchain->status >= VK_SUCCESS)
        note_status(swapchain, swapchain->window->system->present(swapchain, index_of(image)));
}

/* The queue has come to the present: the image is complete. */
static void reach_present(void *context)
{
    struct tp_swapchain_image *image = context;
    struct tp_surface pixels = tp_swapchain_pixels(image->swapchain, index_of(image));
    tp_accounting_present(image->swapchain->device->accounting, &pixels);
    if (!image->swapchain->window->system->presents_on_caller)
        show(image);
}

/* Uses up the submission. */
static VkResult present_image(struct tp_queue *queue, struct tp_swapchain_image *image,
                              struct tp_submission *submission)
{
    submission->action = reach_present;
    submission->action_context = image;
    image->is_acquired = false;
    image->present_serial = tp_queue_push(queue, submission);
    /* A report holds every frame that was presented, even if the program crashes right after. */
    bool presents_on_caller = image->swapchain->window->system->presents_on_caller;
    if (presents_on_caller || queue->device->accounting) {
        VkResult result = tp_queue_wait(queue, image->present_serial, TP_FOREVER);
        if (result != VK_SUCCESS)
            return result;
    }
    if (presents_on_caller)
        show(image);
    return image->swapchain->status;
}

VkResult tp_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
    struct tp_queue *queue = tp_queue_from_handle(handle);
    if (tp_device_status(queue->device) != VK_SUCCESS)
        return VK_ERROR_DEVICE_LOST;
    VkResult overall = VK_SUCCESS;
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        /* The queue keeps order, so only the first image need wait. */
        struct tp_submission *submission = tp_submission_create(i == 0 ? info->waitSemaphoreCount : 0, 0, 0);
        if (!submission)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        for (uint32_t wait = 0; wait < submission->wait_count; wait++)
            submission->waits[wait] = tp_semaphore_prepare_wait(info->pWaitSemaphores[wait], 0);
        submission->frame_end = i + 1 == info->swapchainCount ? TP_FRAME_ENDS_AT_PRESENT : TP_FRAME_GOES_ON;
        struct tp_swapchain *swapchain = tp_swapchain_from_handle(info->pSwapchains[i]);
        VkResult result = present_image(queue, &swapchain->images[info->pImageIndices[i]], submission);
        if (info->pResults)
            info->pResults[i] = result;
        overall = worse_of(overall, result);
    }
    return overall;
}

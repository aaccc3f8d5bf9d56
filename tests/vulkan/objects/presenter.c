/* A swapchain for tests. */
#include "presenter.h"

struct presenter presenter_create(const struct fixture *fixture, VkSurfaceKHR surface, VkExtent2D extent)
{
    VkBool32 is_supported;
    CHECK(vkGetPhysicalDeviceSurfaceSupportKHR(fixture->physical_device, 0, surface, &is_supported));
    assert_true(is_supported);
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface,
        .minImageCount = 2,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
    };
    struct presenter presenter = {.fixture = fixture, .image_count = COUNT_OF(presenter.images)};
    VkDevice device = fixture->device;
    CHECK(vkCreateSwapchainKHR(device, &info, NULL, &presenter.swapchain));
    CHECK(vkGetSwapchainImagesKHR(device, presenter.swapchain, &presenter.image_count, presenter.images));
    CHECK(vkCreateFence(device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                        &presenter.acquired));
    for (uint32_t i = 0; i < presenter.image_count; i++)
        CHECK(vkCreateSemaphore(device, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO},
                                NULL, &presenter.drawn[i]));
    return presenter;
}

void presenter_destroy(const struct presenter *presenter)
{
    VkDevice device = presenter->fixture->device;
    vkDestroySwapchainKHR(device, presenter->swapchain, NULL);
    vkDestroyFence(device, presenter->acquired, NULL);
    for (uint32_t i = 0; i < presenter->image_count; i++)
        vkDestroySemaphore(device, presenter->drawn[i], NULL);
}

static void draw(const struct presenter *presenter, uint32_t index, uint32_t color)
{
    VkImage image = presenter->images[index];
    VkClearColorValue value = {.float32 = {(float)(color >> 16 & 0xFF) / 255,
                                           (float)(color >> 8 & 0xFF) / 255, (float)(color & 0xFF) / 255, 1}};
    VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    VkCommandBuffer commands = fixture_begin(presenter->fixture);
    fixture_transition(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_GENERAL, &value, 1, &whole);
    fixture_transition(commands, image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    CHECK(vkEndCommandBuffer(commands));
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &presenter->drawn[index],
    };
    CHECK(vkQueueSubmit(presenter->fixture->queue, 1, &info, VK_NULL_HANDLE));
}

VkResult presenter_show(const struct presenter *presenter, uint32_t color)
{
    VkDevice device = presenter->fixture->device;
    uint32_t index;
    VkResult acquired = vkAcquireNextImageKHR(device, presenter->swapchain, PATIENCE_NS, VK_NULL_HANDLE,
                                              presenter->acquired, &index);
    if (acquired != VK_SUCCESS && acquired != VK_SUBOPTIMAL_KHR)
        return acquired;
    CHECK(vkWaitForFences(device, 1, &presenter->acquired, VK_TRUE, PATIENCE_NS));
    CHECK(vkResetFences(device, 1, &presenter->acquired));
    draw(presenter, index, color);
    VkPresentInfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             NULL,
                             1,
                             &presenter->drawn[index],
                             1,
                             &presenter->swapchain,
                             &index};
    VkResult presented = vkQueuePresentKHR(presenter->fixture->queue, &info);
    return acquired != VK_SUCCESS ? acquired : presented;
}

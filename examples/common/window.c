// An XCB window and its swapchain.
#include "common/window.h"

#include "common/resources.h"

#include <stdlib.h>
#include <string.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_xcb.h>

enum {
    MAXIMUM_IMAGES = 16,
    MAXIMUM_FORMATS = 64,
    ESCAPE_KEYCODE = 9,
    SENT_EVENT_BIT = 0x80
};

struct ex_window {
    xcb_connection_t *connection;
    xcb_window_t id;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkExtent2D size;
    VkImage images[MAXIMUM_IMAGES];
};

static xcb_atom_t find_atom(xcb_connection_t *connection, const char *name)
{
    xcb_intern_atom_cookie_t request = xcb_intern_atom(connection, 0, (uint16_t)strlen(name), name);
    xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(connection, request, NULL);
    if (!reply)
        ex_fail("the X server went away");
    xcb_atom_t atom = reply->atom;
    free(reply);
    return atom;
}

static void create_x_window(struct ex_window *window, const struct ex_settings *settings)
{
    xcb_connection_t *connection = xcb_connect(NULL, NULL);
    if (xcb_connection_has_error(connection))
        ex_fail("cannot reach an X server: set DISPLAY, or leave out --window");
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(connection)).data;
    window->connection = connection;
    window->id = xcb_generate_id(connection);
    uint32_t events = XCB_EVENT_MASK_KEY_PRESS;
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, window->id, screen->root, 0, 0,
                      (uint16_t)settings->size.width, (uint16_t)settings->size.height, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, XCB_CW_EVENT_MASK, &events);
    xcb_change_property(connection, XCB_PROP_MODE_REPLACE, window->id, XCB_ATOM_WM_NAME, XCB_ATOM_STRING, 8,
                        (uint32_t)strlen(settings->name), settings->name);
    xcb_atom_t close_message = find_atom(connection, "WM_DELETE_WINDOW");
    xcb_change_property(connection, XCB_PROP_MODE_REPLACE, window->id, find_atom(connection, "WM_PROTOCOLS"),
                        XCB_ATOM_ATOM, 32, 1, &close_message);
    xcb_map_window(connection, window->id);
    xcb_flush(connection);
}

// The target's values are already encoded for display, so the swapchain must not be sRGB.
static VkSurfaceFormatKHR choose_format(const struct ex_app *app, VkSurfaceKHR surface)
{
    VkSurfaceFormatKHR formats[MAXIMUM_FORMATS];
    uint32_t count = EX_COUNT(formats);
    EX_CHECK(vkGetPhysicalDeviceSurfaceFormatsKHR(app->physical_device, surface, &count, formats));
    for (uint32_t index = 0; index < count; index++) {
        VkFormat format = formats[index].format;
        if (format == VK_FORMAT_B8G8R8A8_UNORM || format == VK_FORMAT_R8G8B8A8_UNORM)
            return formats[index];
    }
    ex_fail("the window has no 8-bit UNORM format");
}

static void create_swapchain(const struct ex_app *app, struct ex_window *window)
{
    VkSurfaceCapabilitiesKHR limits;
    EX_CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(app->physical_device, window->surface, &limits));
    window->size = limits.currentExtent.width == UINT32_MAX ? app->settings.size : limits.currentExtent;
    VkSurfaceFormatKHR format = choose_format(app, window->surface);
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = window->surface,
        .minImageCount = limits.minImageCount,
        .imageFormat = format.format,
        .imageColorSpace = format.colorSpace,
        .imageExtent = window->size,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = limits.currentTransform,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .clipped = VK_TRUE,
        .oldSwapchain = window->swapchain,
    };
    EX_CHECK(vkCreateSwapchainKHR(app->device, &info, NULL, &window->swapchain));
    vkDestroySwapchainKHR(app->device, info.oldSwapchain, NULL);
    uint32_t count = 0;
    EX_CHECK(vkGetSwapchainImagesKHR(app->device, window->swapchain, &count, NULL));
    if (count > MAXIMUM_IMAGES)
        ex_fail("the swapchain has more than %d images", MAXIMUM_IMAGES);
    EX_CHECK(vkGetSwapchainImagesKHR(app->device, window->swapchain, &count, window->images));
}

struct ex_window *ex_open_window(const struct ex_app *app)
{
    struct ex_window *window = ex_allocate(1, sizeof *window);
    create_x_window(window, &app->settings);
    VkXcbSurfaceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
        .connection = window->connection,
        .window = window->id,
    };
    EX_CHECK(vkCreateXcbSurfaceKHR(app->instance, &info, NULL, &window->surface));
    VkBool32 supported = VK_FALSE;
    EX_CHECK(vkGetPhysicalDeviceSurfaceSupportKHR(app->physical_device, app->queue_family, window->surface,
                                                  &supported));
    if (!supported)
        ex_fail("the driver cannot present to this X server");
    create_swapchain(app, window);
    return window;
}

void ex_close_window(const struct ex_app *app)
{
    vkDestroySwapchainKHR(app->device, app->window->swapchain, NULL);
    vkDestroySurfaceKHR(app->instance, app->window->surface, NULL);
    xcb_disconnect(app->window->connection);
    free(app->window);
}

bool ex_window_is_open(struct ex_window *window)
{
    bool open = !xcb_connection_has_error(window->connection);
    xcb_generic_event_t *event = NULL;
    while ((event = xcb_poll_for_event(window->connection))) {
        int type = event->response_type & ~SENT_EVENT_BIT;
        bool escape = type == XCB_KEY_PRESS && ((xcb_key_press_event_t *)event)->detail == ESCAPE_KEYCODE;
        if (escape || type == XCB_CLIENT_MESSAGE)
            open = false;
        free(event);
    }
    return open;
}

static uint32_t acquire_image(const struct ex_app *app)
{
    for (;;) {
        uint32_t index = 0;
        VkResult acquired =
            vkAcquireNextImageKHR(app->device, app->window->swapchain, UINT64_MAX, NULL, app->fence, &index);
        if (acquired != VK_ERROR_OUT_OF_DATE_KHR) {
            EX_CHECK(acquired);
            ex_wait_for_fence(app);
            return index;
        }
        create_swapchain(app, app->window);
    }
}

static VkOffset3D far_corner(VkExtent2D size)
{
    return (VkOffset3D){(int32_t)size.width, (int32_t)size.height, 1};
}

// The host waits for each step, so no semaphore is needed.
void ex_present(struct ex_app *app)
{
    struct ex_window *window = app->window;
    uint32_t index = acquire_image(app);
    struct ex_image image = {.handle = window->images[index]};
    VkImageBlit blit = {
        .srcSubresource = EX_COLOR_LAYER,
        .srcOffsets[1] = far_corner(app->target.size),
        .dstSubresource = EX_COLOR_LAYER,
        .dstOffsets[1] = far_corner(window->size),
    };
    ex_begin_label(app, "copy to window");
    ex_transition(app, &image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdBlitImage(app->commands, app->target.handle, app->target.resting_layout, image.handle,
                   VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &blit, VK_FILTER_NEAREST);
    ex_transition(app, &image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    ex_end_label(app);
    ex_submit(app);

    VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .swapchainCount = 1,
        .pSwapchains = &window->swapchain,
        .pImageIndices = &index,
    };
    VkResult presented = vkQueuePresentKHR(app->queue, &info);
    if (presented == VK_ERROR_OUT_OF_DATE_KHR || presented == VK_SUBOPTIMAL_KHR) {
        EX_CHECK(vkQueueWaitIdle(app->queue));
        create_swapchain(app, window);
    } else {
        EX_CHECK(presented);
    }
}

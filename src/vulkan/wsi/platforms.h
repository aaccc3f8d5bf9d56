/* The window systems' types, and the entry points that take them. Include it before any other header. */
#pragma once

#include <X11/Xlib.h>
#include <vulkan/vulkan_core.h>
#include <wayland-client.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

#define TP_PLATFORMS
#include "vulkan/api.h"

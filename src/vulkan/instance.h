/* The instance, and its one physical device. */
#pragma once

#include "util/settings.h"
#include "vulkan/object.h"

#include <pthread.h>
#include <stdatomic.h>

struct tp_messenger;

struct tp_physical_device {
    struct tp_object base;
    struct tp_instance *instance;
    struct tp_settings settings;
    struct tp_properties properties;
    uint64_t heap_size_B;
    atomic_uint_least64_t heap_usage_B;
};
TP_DEFINE_HANDLE(tp_physical_device, VkPhysicalDevice)

struct tp_instance {
    struct tp_object base;
    VkAllocationCallbacks allocator;
    uint32_t api_version; /* What the program asked for. */
    struct tp_extensions extensions;
    struct tp_physical_device physical_device;
    pthread_mutex_t messenger_mutex;
    struct tp_messenger *messengers;
};
TP_DEFINE_HANDLE(tp_instance, VkInstance)

/* For objects that belong to the instance and not to a device. */
static inline const VkAllocationCallbacks *tp_instance_allocator(const struct tp_instance *instance,
                                                                 const VkAllocationCallbacks *allocator)
{
    return allocator ? allocator : &instance->allocator;
}

/*
 * Pipeline caches. Machine code is made at the first draw, long after a pipeline's cache was named, so every
 * cache of a device is a view of all the code in the device's compiler.
 */
#include "vulkan/device.h"
#include "vulkan/instance.h"

#include <stdlib.h>
#include <string.h>

struct tp_pipeline_cache {
    struct tp_object base;
    atomic_size_t promised_code_B; /* What the last query of the size counted. */
};
TP_DEFINE_HANDLE(tp_pipeline_cache, VkPipelineCache)

static VkPipelineCacheHeaderVersionOne cache_header(const struct tp_device *device)
{
    const struct tp_properties *properties = &device->physical_device->properties;
    VkPipelineCacheHeaderVersionOne header = {
        .headerSize = sizeof(header),
        .headerVersion = VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
        .vendorID = properties->vendorID,
        .deviceID = properties->deviceID,
    };
    memcpy(header.pipelineCacheUUID, properties->pipelineCacheUUID, sizeof(header.pipelineCacheUUID));
    return header;
}

static void import_code(struct tp_device *device, const uint8_t *data, size_t size_B)
{
    VkPipelineCacheHeaderVersionOne header = cache_header(device);
    if (size_B > sizeof(header) && memcmp(data, &header, sizeof(header)) == 0)
        tp_compiler_import(device->compiler, data + sizeof(header), size_B - sizeof(header));
}

VkResult tp_CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkPipelineCache *handle)
{
    struct tp_pipeline_cache *cache = tp_object_create(tp_device_from_handle(device), allocator,
                                                       sizeof(*cache), VK_OBJECT_TYPE_PIPELINE_CACHE);
    if (!cache)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    cache->promised_code_B = SIZE_MAX;
    import_code(tp_device_from_handle(device), info->pInitialData, info->initialDataSize);
    *handle = tp_pipeline_cache_to_handle(cache);
    return VK_SUCCESS;
}

void tp_DestroyPipelineCache(VkDevice device, VkPipelineCache cache, const VkAllocationCallbacks *allocator)
{
    tp_object_destroy(tp_device_from_handle(device), allocator, tp_pipeline_cache_from_handle(cache));
}

VkResult tp_GetPipelineCacheData(VkDevice device_handle, VkPipelineCache handle, size_t *size_B, void *data)
{
    struct tp_device *device = tp_device_from_handle(device_handle);
    struct tp_pipeline_cache *cache = tp_pipeline_cache_from_handle(handle);
    VkPipelineCacheHeaderVersionOne header = cache_header(device);
    if (data && *size_B < sizeof(header)) {
        *size_B = 0;
        return VK_INCOMPLETE;
    }

    size_t code_B = 0;
    void *code = tp_compiler_export(device->compiler, &code_B);
    if (!code)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    /* Cut anywhere, the data is still valid: importing ignores a record that is not whole. */
    size_t written_B = data ? TP_MIN(code_B, *size_B - sizeof(header)) : code_B;
    if (data) {
        memcpy(data, &header, sizeof(header));
        memcpy((uint8_t *)data + sizeof(header), code, written_B);
    } else {
        cache->promised_code_B = code_B;
    }
    free(code);
    *size_B = sizeof(header) + written_B;

    /* The queue may have compiled more since the size was asked for, which the program cannot know. */
    return written_B >= TP_MIN(code_B, cache->promised_code_B) ? VK_SUCCESS : VK_INCOMPLETE;
}

/* The destination already shows whatever the sources do. */
VkResult tp_MergePipelineCaches(VkDevice device, VkPipelineCache destination, uint32_t count,
                                const VkPipelineCache *sources)
{
    return VK_SUCCESS;
}

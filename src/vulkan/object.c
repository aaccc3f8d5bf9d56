/* Host memory, the life of objects, their names, and the API's chains and listings. */
#include "vulkan/object.h"

#include "vulkan/device.h"
#include "vulkan/private_data.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_icd.h>

#define HOST_ALIGNMENT_B 16

/* Old names are kept, since the queue may be reading one while the program sets the next. */
struct tp_object_name {
    struct tp_object_name *next;
    char text[];
};

void *tp_host_allocate(const VkAllocationCallbacks *callbacks, size_t size_B, VkSystemAllocationScope scope)
{
    size_B = TP_MAX(size_B, 1);
    if (!callbacks || !callbacks->pfnAllocation)
        return calloc(1, size_B);
    void *memory = callbacks->pfnAllocation(callbacks->pUserData, size_B, HOST_ALIGNMENT_B, scope);
    return memory ? memset(memory, 0, size_B) : NULL;
}

void tp_host_free(const VkAllocationCallbacks *callbacks, void *memory)
{
    if (!callbacks || !callbacks->pfnFree)
        free(memory);
    else if (memory)
        callbacks->pfnFree(callbacks->pUserData, memory);
}

void *tp_allocate(struct tp_device *device, const VkAllocationCallbacks *allocator, size_t size_B)
{
    return tp_host_allocate(allocator ? allocator : &device->allocator, size_B,
                            VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
}

void tp_free(struct tp_device *device, const VkAllocationCallbacks *allocator, void *memory)
{
    tp_host_free(allocator ? allocator : &device->allocator, memory);
}

void tp_object_init(struct tp_object *object, VkObjectType type)
{
    *object = (struct tp_object){.loader_data = ICD_LOADER_MAGIC, .type = type};
}

void tp_object_finish(struct tp_device *device, struct tp_object *object)
{
    while (object->names) {
        struct tp_object_name *name = object->names;
        object->names = name->next;
        tp_free(device, NULL, name);
    }
    object->name = NULL;
    tp_private_data_free(device, object);
}

void *tp_object_create(struct tp_device *device, const VkAllocationCallbacks *allocator, size_t size_B,
                       VkObjectType type)
{
    struct tp_object *object = tp_allocate(device, allocator, size_B);
    if (object)
        tp_object_init(object, type);
    return object;
}

void tp_object_destroy(struct tp_device *device, const VkAllocationCallbacks *allocator, void *object)
{
    if (!object)
        return;
    tp_object_finish(device, object);
    tp_free(device, allocator, object);
}

VkResult tp_object_set_name(struct tp_device *device, struct tp_object *object, const char *name)
{
    if (!name || name[0] == '\0') {
        object->name = NULL;
        return VK_SUCCESS;
    }
    struct tp_object_name *kept = object->names;
    while (kept && strcmp(kept->text, name) != 0)
        kept = kept->next;
    if (!kept) {
        size_t size_B = strlen(name) + 1;
        kept = tp_allocate(device, NULL, sizeof(*kept) + size_B);
        if (!kept)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        memcpy(kept->text, name, size_B);
        kept->next = object->names;
        object->names = kept;
    }
    object->name = kept->text;
    return VK_SUCCESS;
}

void *tp_chain_find(const void *chain, VkStructureType type)
{
    VkBaseOutStructure *structure = (VkBaseOutStructure *)chain;
    while (structure && structure->sType != type)
        structure = structure->pNext;
    return structure;
}

struct tp_listing tp_listing_begin(uint32_t *count, const void *array)
{
    struct tp_listing listing = {.count = count, .capacity = array ? *count : UINT32_MAX, .has_array = array};
    *count = 0;
    return listing;
}

bool tp_listing_add(struct tp_listing *listing)
{
    if (*listing->count == listing->capacity) {
        listing->result = VK_INCOMPLETE;
        return false;
    }
    listing->last = (*listing->count)++;
    return listing->has_array;
}

VkResult tp_list_array(uint32_t *count, void *array, const void *items, uint32_t item_count,
                       size_t item_size_B)
{
    *count = array ? TP_MIN(*count, item_count) : item_count;
    if (array)
        memcpy(array, items, *count * item_size_B);
    return *count < item_count ? VK_INCOMPLETE : VK_SUCCESS;
}

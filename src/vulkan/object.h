/* What all Vulkan objects share: handles, host memory, names, and the API's chains and listings. */
#pragma once

#include "util/macros.h"
#include "vulkan/api.h"

struct tp_device;
struct tp_object_name;
struct tp_private_datum;

/* The first member of every object. */
struct tp_object {
    uintptr_t loader_data; /* The loader keeps its dispatch table here. */
    VkObjectType type;
    const char *name; /* From VK_EXT_debug_utils, or NULL. Any name it has had lasts as long as the object. */
    struct tp_object_name *names;
    struct tp_private_datum *private_data;
};

/* Defines NAME_from_handle and NAME_to_handle for struct NAME. A null handle is a null pointer. */
#define TP_DEFINE_HANDLE(name, Handle)                           \
    static inline struct name *name##_from_handle(Handle handle) \
    {                                                            \
        return (struct name *)handle;                            \
    }                                                            \
    static inline Handle name##_to_handle(struct name *object)   \
    {                                                            \
        return (Handle)object;                                   \
    }

/* Some commands take a handle of any type as a number. */
static inline struct tp_object *tp_object_from_number(uint64_t handle)
{
    return (struct tp_object *)(uintptr_t)handle; /* NOLINT(performance-no-int-to-ptr) */
}

/* Zeroed host memory aligned to 16 bytes, or NULL. Without callbacks it comes from the C library. */
void *tp_host_allocate(const VkAllocationCallbacks *callbacks, size_t size_B, VkSystemAllocationScope scope);
void tp_host_free(const VkAllocationCallbacks *callbacks, void *memory);

/* The same, with the scope of an object, from the device's callbacks when `allocator` is NULL. */
void *tp_allocate(struct tp_device *device, const VkAllocationCallbacks *allocator, size_t size_B);
void tp_free(struct tp_device *device, const VkAllocationCallbacks *allocator, void *memory);

/* For an object whose zeroed memory belongs to something else, such as a pool. */
void tp_object_init(struct tp_object *object, VkObjectType type);
void tp_object_finish(struct tp_device *device, struct tp_object *object);

/* Allocates a zeroed structure that starts with a struct tp_object. NULL when memory runs out. */
void *tp_object_create(struct tp_device *device, const VkAllocationCallbacks *allocator, size_t size_B,
                       VkObjectType type);
/* Accepts NULL. */
void tp_object_destroy(struct tp_device *device, const VkAllocationCallbacks *allocator, void *object);

VkResult tp_object_set_name(struct tp_device *device, struct tp_object *object, const char *name);

/* The first structure of a type in a pNext chain, or NULL. Like strchr, it serves constant chains too. */
void *tp_chain_find(const void *chain, VkStructureType type);
#define TP_FIND(chain, TYPE) tp_chain_find(chain, VK_STRUCTURE_TYPE_##TYPE)

/* The API's way of listing: a count alone, or as many items as the caller's array holds. */
struct tp_listing {
    uint32_t *count;
    uint32_t capacity;
    bool has_array;
    uint32_t last;   /* Where the item just added goes. */
    VkResult result; /* VK_INCOMPLETE once an item did not fit. */
};

struct tp_listing tp_listing_begin(uint32_t *count, const void *array);
/* Counts one more item. True if the caller is to write it to array[listing->last]. */
bool tp_listing_add(struct tp_listing *listing);
/* Lists the items of an array of the driver's. */
VkResult tp_list_array(uint32_t *count, void *array, const void *items, uint32_t item_count,
                       size_t item_size_B);

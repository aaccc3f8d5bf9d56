/* The tables that are generated from vk.xml and offered.txt, and the lookups in them. */
#pragma once

#include "util/macros.h"
#include "vulkan/api.h"

/* What a command's first parameter is. */
enum tp_entry_level {
    TP_LEVEL_GLOBAL,
    TP_LEVEL_INSTANCE,
    TP_LEVEL_PHYSICAL_DEVICE,
    TP_LEVEL_DEVICE,
};

struct tp_entry_point {
    const char *name;
    PFN_vkVoidFunction function;
    enum tp_entry_level level;
    bool (*is_enabled)(uint32_t version, const struct tp_extensions *extensions);
};

struct tp_extension {
    VkExtensionProperties properties;
    bool is_device;
    uint32_t offset_B; /* In struct tp_extensions. */
};

/* One member of one Vulkan structure, and its place in struct tp_features or struct tp_properties. */
struct tp_member {
    const char *name;
    VkStructureType structure;
    uint16_t offset_B;
    uint16_t flat_offset_B;
    uint16_t size_B;
};

extern const struct tp_entry_point tp_entry_points[]; /* Sorted by name. */
extern const uint32_t tp_entry_point_count;
extern const struct tp_extension tp_offered_extensions[];
extern const uint32_t tp_offered_extension_count;
extern const struct tp_member tp_feature_members[];
extern const uint32_t tp_feature_member_count;
extern const struct tp_member tp_property_members[];
extern const uint32_t tp_property_member_count;
extern const struct tp_features tp_offered_features;

/* NULL for an unknown name. */
const struct tp_entry_point *tp_entry_point_find(const char *name);

VkResult tp_extensions_enumerate(bool of_device, uint32_t *count, VkExtensionProperties *properties);
VkResult tp_extensions_enable(struct tp_extensions *enabled, bool of_device, const char *const *names,
                              uint32_t count);
void tp_extensions_enable_all_of_device(struct tp_extensions *enabled);

/* These work on every known structure of a chain. */
void tp_features_fill(VkPhysicalDeviceFeatures2 *chain);
VkResult tp_features_enable(struct tp_features *enabled, const void *chain);
void tp_properties_fill(VkPhysicalDeviceProperties2 *chain, const struct tp_properties *properties);

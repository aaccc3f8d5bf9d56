/* Lookups in the generated tables of entry points, extensions, features and properties. */
#include "vulkan/registry/tables.h"

#include "util/log.h"
#include "vulkan/object.h"

#include <stdlib.h>
#include <string.h>

static int compare_entry_point(const void *name, const void *entry_point)
{
    return strcmp(name, ((const struct tp_entry_point *)entry_point)->name);
}

const struct tp_entry_point *tp_entry_point_find(const char *name)
{
    return bsearch(name, tp_entry_points, tp_entry_point_count, sizeof(tp_entry_points[0]),
                   compare_entry_point);
}

VkResult tp_extensions_enumerate(bool of_device, uint32_t *count, VkExtensionProperties *properties)
{
    struct tp_listing listing = tp_listing_begin(count, properties);
    for (uint32_t i = 0; i < tp_offered_extension_count; i++) {
        if (tp_offered_extensions[i].is_device == of_device && tp_listing_add(&listing))
            properties[listing.last] = tp_offered_extensions[i].properties;
    }
    return listing.result;
}

static void enable_extension(struct tp_extensions *enabled, const struct tp_extension *extension)
{
    *(bool *)((uint8_t *)enabled + extension->offset_B) = true;
}

static const struct tp_extension *find_extension(const char *name)
{
    for (uint32_t i = 0; i < tp_offered_extension_count; i++) {
        if (strcmp(tp_offered_extensions[i].properties.extensionName, name) == 0)
            return &tp_offered_extensions[i];
    }
    return NULL;
}

VkResult tp_extensions_enable(struct tp_extensions *enabled, bool of_device, const char *const *names,
                              uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct tp_extension *extension = find_extension(names[i]);
        if (!extension || extension->is_device != of_device)
            return VK_ERROR_EXTENSION_NOT_PRESENT;
        enable_extension(enabled, extension);
    }
    return VK_SUCCESS;
}

void tp_extensions_enable_all_of_device(struct tp_extensions *enabled)
{
    for (uint32_t i = 0; i < tp_offered_extension_count; i++) {
        if (tp_offered_extensions[i].is_device)
            enable_extension(enabled, &tp_offered_extensions[i]);
    }
}

static void fill_chain(void *chain, const struct tp_member *members, uint32_t member_count, const void *flat)
{
    for (VkBaseOutStructure *structure = chain; structure; structure = structure->pNext) {
        for (const struct tp_member *member = members; member < members + member_count; member++) {
            if (member->structure == structure->sType)
                memcpy((uint8_t *)structure + member->offset_B, (const uint8_t *)flat + member->flat_offset_B,
                       member->size_B);
        }
    }
}

void tp_features_fill(VkPhysicalDeviceFeatures2 *chain)
{
    fill_chain(chain, tp_feature_members, tp_feature_member_count, &tp_offered_features);
}

void tp_properties_fill(VkPhysicalDeviceProperties2 *chain, const struct tp_properties *properties)
{
    fill_chain(chain, tp_property_members, tp_property_member_count, properties);
}

static bool is_set(const void *structure, uint32_t offset_B)
{
    return *(const VkBool32 *)((const uint8_t *)structure + offset_B) != VK_FALSE;
}

VkResult tp_features_enable(struct tp_features *enabled, const void *chain)
{
    for (const VkBaseInStructure *structure = chain; structure; structure = structure->pNext) {
        for (uint32_t i = 0; i < tp_feature_member_count; i++) {
            const struct tp_member *member = &tp_feature_members[i];
            if (member->structure != structure->sType || !is_set(structure, member->offset_B))
                continue;
            if (!is_set(&tp_offered_features, member->flat_offset_B)) {
                tp_log("the program asks for the feature %s, which tilepipe does not have", member->name);
                return VK_ERROR_FEATURE_NOT_PRESENT;
            }
            *(VkBool32 *)((uint8_t *)enabled + member->flat_offset_B) = VK_TRUE;
        }
    }
    return VK_SUCCESS;
}

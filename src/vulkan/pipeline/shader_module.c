/* Creates and destroys shader modules. */
#include "vulkan/pipeline/shader_module.h"

#include "vulkan/device.h"

#include <string.h>

VkResult tp_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkShaderModule *handle)
{
    struct tp_shader_module *module =
        tp_object_create(tp_device_from_handle(device), allocator, sizeof(*module) + info->codeSize,
                         VK_OBJECT_TYPE_SHADER_MODULE);
    if (!module)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    module->size_B = info->codeSize;
    memcpy(module->words, info->pCode, info->codeSize);
    *handle = tp_shader_module_to_handle(module);
    return VK_SUCCESS;
}

void tp_DestroyShaderModule(VkDevice device, VkShaderModule module, const VkAllocationCallbacks *allocator)
{
    tp_object_destroy(tp_device_from_handle(device), allocator, tp_shader_module_from_handle(module));
}

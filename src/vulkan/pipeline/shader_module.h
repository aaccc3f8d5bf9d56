/* Shader modules, which only keep their SPIR-V. */
#pragma once

#include "vulkan/object.h"

struct tp_shader_module {
    struct tp_object base;
    size_t size_B;
    uint32_t words[];
};
TP_DEFINE_HANDLE(tp_shader_module, VkShaderModule)

/* Graphics and compute pipelines. */
#pragma once

#include "vulkan/object.h"
#include "vulkan/pipeline/graphics_state.h"

struct tp_pipeline {
    struct tp_object base;
    struct tp_shader *compute_shader;
    struct tp_graphics_state graphics; /* It owns the shaders there. */
    tp_dynamic_members dynamic_members;
};
TP_DEFINE_HANDLE(tp_pipeline, VkPipeline)

/* The one form of pipeline barriers, event waits and subpass dependencies, and what their stages mean here.
 */
#pragma once

#include "image/image.h"

struct tp_barrier {
    VkPipelineStageFlags2 source_stages;
    VkAccessFlags2 source_access;
    VkPipelineStageFlags2 destination_stages;
    VkAccessFlags2 destination_access;

    /* With neither a buffer nor an image, it covers all memory. */
    struct tp_buffer_range buffer;
    const struct tp_image *image;
    VkImageSubresourceRange range;
    VkImageLayout old_layout;
    VkImageLayout new_layout;
};

#define TP_WHOLE_PIPELINE_STAGES (VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT | VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT)

/* The stages that run on tiles. */
#define TP_TILE_STAGES                                                                        \
    (VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT | \
     VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT)

/* The stages that run up to binning, while the tiles of the pass before may still be shading. */
#define TP_BINNING_STAGES                                                                               \
    (VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_2_CONDITIONAL_RENDERING_BIT_EXT |        \
     VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT | VK_PIPELINE_STAGE_2_INDEX_INPUT_BIT |                       \
     VK_PIPELINE_STAGE_2_VERTEX_ATTRIBUTE_INPUT_BIT | VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT |           \
     VK_PIPELINE_STAGE_2_TESSELLATION_CONTROL_SHADER_BIT |                                              \
     VK_PIPELINE_STAGE_2_TESSELLATION_EVALUATION_SHADER_BIT | VK_PIPELINE_STAGE_2_GEOMETRY_SHADER_BIT | \
     VK_PIPELINE_STAGE_2_TRANSFORM_FEEDBACK_BIT_EXT | VK_PIPELINE_STAGE_2_PRE_RASTERIZATION_SHADERS_BIT)

/* As a source, the bottom of the pipe stands for every stage; as a destination, the top does. */
static inline bool tp_barrier_follows(const struct tp_barrier *barrier, VkPipelineStageFlags2 stages)
{
    return barrier->source_stages &
           (stages | TP_WHOLE_PIPELINE_STAGES | VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT);
}

static inline bool tp_barrier_holds_binning(const struct tp_barrier *barrier)
{
    return barrier->destination_stages &
           (TP_BINNING_STAGES | TP_WHOLE_PIPELINE_STAGES | VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT);
}

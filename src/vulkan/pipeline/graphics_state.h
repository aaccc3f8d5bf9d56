/* The fixed-function state of graphics pipelines and command buffers, and how the two become the engine's. */
#pragma once

#include "gpu/pass.h"

struct tp_graphics_state {
    /* Its colour targets go by attachment, not by location, and have no formats yet. */
    struct tp_draw_state draw;
    uint32_t strides_B[TP_MAX_VERTEX_BINDINGS];
    uint32_t disabled_colors; /* A bit for each attachment that VK_EXT_color_write_enable turns off. */
};

/* The members of tp_graphics_state that a pipeline leaves to the command buffer. */
typedef uint64_t tp_dynamic_members;

/* What the current subpass draws to. */
struct tp_draw_targets {
    const struct tp_subpass *subpass;
    const struct tp_attachment *attachments;
    /* The colour attachment behind each output location, or TP_NO_ATTACHMENT. */
    uint16_t attachment_of_location[TP_MAX_COLOR_TARGETS];
};

/* Which parts of a pipeline's create info mean something; the others may be wild pointers. */
struct tp_pipeline_outputs {
    bool has_color;
    bool has_depth_stencil;
};

tp_dynamic_members tp_dynamic_members_of(VkDynamicState state);

bool tp_pipeline_may_rasterize(const VkGraphicsPipelineCreateInfo *info);

/* Fills a zeroed state, all but its shaders, and returns what is dynamic. */
tp_dynamic_members tp_graphics_state_read(struct tp_graphics_state *state,
                                          const VkGraphicsPipelineCreateInfo *info,
                                          struct tp_pipeline_outputs outputs);

void tp_graphics_state_override(struct tp_graphics_state *state, const struct tp_graphics_state *dynamic,
                                tp_dynamic_members members);

/* Fits the state to its targets and clears what has no effect, so that like draws have the same bytes. */
void tp_graphics_state_finish(struct tp_graphics_state *state, const struct tp_draw_targets *targets);

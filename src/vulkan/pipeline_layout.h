/* Pipeline layouts. */
#pragma once

#include "vulkan/descriptor_set_layout.h"

/* Counts references, since command buffers may outlive the handle. */
struct tp_pipeline_layout {
    struct tp_object base;
    atomic_uint reference_count;
    uint32_t set_count;
    struct tp_descriptor_set_layout *sets[TP_MAX_DESCRIPTOR_SETS]; /* NULL where the program gave none. */
    uint32_t place_count;
    struct tp_binding_place places[]; /* Sorted by set, then binding. */
};
TP_DEFINE_HANDLE(tp_pipeline_layout, VkPipelineLayout)

struct tp_pipeline_layout *tp_pipeline_layout_retain(struct tp_pipeline_layout *layout);
/* Accepts NULL. */
void tp_pipeline_layout_release(struct tp_device *device, struct tp_pipeline_layout *layout);

/* Dynamic rendering as a pass layout of one subpass. */
#pragma once

#include "vulkan/pipeline/pass_plan.h"

/* What the instance points to is in the arena. Returns false when that runs out of memory. */
bool tp_rendering_info_read(struct tp_arena *arena, const VkRenderingInfo *info,
                            struct tp_pass_instance *instance);

/* Makes a compute shader into code that runs one workgroup. */
#pragma once

#include "shader/shader.h"

struct tp_compute_context {
    struct tp_shader_context base;
    uint32_t group[3];
    uint32_t group_count[3];
    uint8_t *shared_memory;
};

/* For a struct tp_variant_request. It takes no key. */
void tp_lower_compute(struct tp_ir_function *function, const struct tp_shader_info *info, const void *key);

static inline uint32_t tp_invocations_per_group(const struct tp_shader_info *info)
{
    return info->compute.workgroup_size[0] * info->compute.workgroup_size[1] *
           info->compute.workgroup_size[2];
}

/* Records what the dispatches inside a render pass read and write outside the tile. */
#pragma once

#include "gpu/record/hooks.h"

struct tp_prepared_tile_dispatch;

struct tp_tile_groups {
    void (*run)(const struct tp_tile_groups *groups);
    const struct tp_prepared_tile_dispatch *dispatch;
    struct tp_shader_context *context;
};

/* Gives each tile of one dispatch a part of the pass's trace, and returns the first. */
uint32_t tp_record_add_tile_parts(struct tp_recorder *recorder, uint32_t bin_count);
/* On a worker: runs one tile's workgroups, whose code records, into their part. */
void tp_record_tile_groups(struct tp_worker_recorder *worker, const struct tp_tile_groups *groups,
                           uint32_t part);

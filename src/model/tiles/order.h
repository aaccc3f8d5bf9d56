/* The order in which a GPU draws a range of triangles: tile by tile, and as submitted within each tile. */
#pragma once

#include "model/tiles/plan.h"

/* The runs of one tile. */
struct tp_tile_runs {
    const struct tp_trace_run *all;
    const uint64_t *items; /* An index into `all` in the low half, and the tile in the high half. */
    size_t count;
};

struct tp_order {
    const struct tp_trace_render *render;
    struct tp_tile_size
        cells; /* A tile's size in cells; one smaller than a cell is replayed with its cell. */
    uint64_t *items;
    uint64_t *spare;
    size_t count;
    size_t next;
};

/* With no tile size, everything is one tile. False when memory has run out. */
bool tp_order_init(struct tp_order *order, struct tp_replay *replay, const struct tp_plan *plan);
void tp_order_sort(struct tp_order *order, uint32_t first_triangle, uint32_t end_triangle);
/* False after the last tile that has any runs. */
bool tp_order_next(struct tp_order *order, struct tp_tile_runs *tile);

static inline const struct tp_trace_run *tp_tile_run(const struct tp_tile_runs *tile, size_t index)
{
    return &tile->all[(uint32_t)tile->items[index]];
}

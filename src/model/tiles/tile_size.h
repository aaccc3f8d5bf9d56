/* The size of a hardware pass's tiles, and the attachments that do not fit in them. */
#pragma once

#include "model/tiles/plan.h"

/* Sets the plan's tile, and marks the attachments that spill. False when no tile can hold the attachments. */
bool tp_choose_tile(struct tp_plan *plan, const struct tp_replay *replay);

/* The tiles of one layer that the render area touches. */
struct tp_tile_grid {
    uint32_t first_column;
    uint32_t first_row;
    uint32_t columns;
    uint32_t rows;
};

struct tp_tile_grid tp_tile_grid(struct tp_trace_box area_px, struct tp_tile_size tile);
/* Of all layers. A GPU that divides shared memory among views draws them all in one bin. */
uint64_t tp_count_tiles(const struct tp_plan *plan, const struct tp_replay *replay);

/* Tile shading: work that runs once on each tile, between the draws of a pass that `shades_tiles`. */
#pragma once

#include "gpu/gpu.h"
#include "gpu/indirect.h"

#define TP_MAX_APRON_PX 8
/* A pass that shades tiles has none smaller. */
#define TP_TILE_GRANULARITY_PX 16
/* One workgroup of an area dispatch must fit in the smallest tile. */
#define TP_MAX_TILE_SHADING_RATE (TP_TILE_GRANULARITY_PX / TP_AREA_GROUP_SIDE)

struct tp_tile_dispatch {
    struct tp_dispatch dispatch;
    const struct tp_subpass *subpass;
    const uint8_t *group_counts; /* Of an indirect dispatch, else NULL. Each tile reads them anew. */
    bool covers_tile;            /* The shader's tiling rate gives the counts. */
};

struct tp_tile_draw {
    struct tp_draw draw;
    struct tp_indirect_draws indirect; /* With no arguments it is a direct draw. Each tile reads them anew. */
};

void tp_gpu_dispatch_per_tile(struct tp_gpu *gpu, const struct tp_tile_dispatch *dispatch);
void tp_gpu_draw_per_tile(struct tp_gpu *gpu, const struct tp_tile_draw *draw);
/* What has been drawn so far becomes visible throughout each tile, and in its apron. */
void tp_gpu_tile_barrier(struct tp_gpu *gpu);

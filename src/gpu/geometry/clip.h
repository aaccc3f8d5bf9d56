/* Clipping of one point, line or triangle, and the projection of what is left. */
#pragma once

#include "gpu/geometry/primitive.h"

#include <math.h>

/* Each plane adds at most one corner to a triangle. */
#define TP_MAX_CLIP_PLANES (11 + TP_MAX_CLIP_DISTANCES)
#define TP_MAX_POLYGON_CORNERS (3 + TP_MAX_CLIP_PLANES)

/* A point of a primitive, on the screen, with its share of each of the primitive's corners. */
struct tp_corner {
    struct tp_screen_position position;
    double weights[3]; /* In clip space, so they add up to one. */
};

/* Returns how many corners are left, in the primitive's order. */
uint32_t tp_clip(const struct tp_geometry_worker *worker, const struct tp_primitive *primitive,
                 struct tp_corner corners[TP_MAX_POLYGON_CORNERS]);

/* To the sub-pixel grid, and into the range that the rasterizer can take. */
static inline float tp_snap(float coordinate_px)
{
    const float low_px = TP_GUARD_LOW_PX - TP_GUARD_MARGIN_PX;
    const float high_px = TP_GUARD_HIGH_PX + TP_GUARD_MARGIN_PX;
    const float bounded_px = coordinate_px > low_px ? TP_MIN(coordinate_px, high_px) : low_px;
    return (float)lrintf(bounded_px * (float)TP_SUBPIXELS) * (1.0F / TP_SUBPIXELS);
}

#include "gpu/geometry/clip.h"

#include <math.h>
#include <string.h>

/* Doubles, because a vertex far outside the view takes most of a float's digits with it. */
struct clip_vertex {
    double position[4];
    double distances[TP_MAX_CLIP_DISTANCES];
    double weights[3];
};

/* Inside is where sign * position[axis] + per_w * w + constant >= 0. Axes past w are the clip distances. */
struct plane {
    uint32_t axis;
    double sign;
    double per_w;
    double constant;
};

static double distance_to(const struct plane *plane, const struct clip_vertex *vertex)
{
    const double value = plane->axis < 4 ? vertex->position[plane->axis] : vertex->distances[plane->axis - 4];
    return plane->sign * value + plane->per_w * vertex->position[3] + plane->constant;
}

static uint32_t list_planes(const struct tp_geometry_worker *worker, const struct tp_view_transform *view,
                            struct plane *planes)
{
    const struct tp_raster_state *raster = &worker->state->raster;
    const bool has_guard_band =
        worker->geometry->corner_count == 3 && raster->polygon_mode == VK_POLYGON_MODE_FILL;
    uint32_t count = 0;
    if (raster->depth_clip) {
        planes[count++] =
            (struct plane){.axis = 2, .sign = 1.0, .per_w = raster->depth_minus_one_to_one ? 1.0 : 0.0};
        planes[count++] = (struct plane){.axis = 2, .sign = -1.0, .per_w = 1.0};
    }
    for (uint32_t axis = 0; axis < 2; axis++) {
        if (!has_guard_band) {
            planes[count++] = (struct plane){.axis = axis, .sign = 1.0, .per_w = 1.0};
            planes[count++] = (struct plane){.axis = axis, .sign = -1.0, .per_w = 1.0};
        }
        /* A pixel wider than the vector path's test, so no vertex that it accepts is ever moved. */
        const double scale = view->scale[axis];
        planes[count++] = (struct plane){
            .axis = axis, .sign = scale, .per_w = view->offset[axis] - (TP_GUARD_LOW_PX - 1.0)};
        planes[count++] = (struct plane){
            .axis = axis, .sign = -scale, .per_w = (TP_GUARD_HIGH_PX + 1.0) - view->offset[axis]};
    }
    planes[count++] = (struct plane){.axis = 3, .sign = 1.0, .constant = -TP_SMALLEST_W};
    for (uint32_t index = 0; index < worker->geometry->clip_distance_count; index++)
        planes[count++] = (struct plane){.axis = 4 + index, .sign = 1.0};
    return count;
}

static void mix(double *result, const double *from, const double *to, uint32_t count, double fraction)
{
    for (uint32_t index = 0; index < count; index++)
        result[index] = from[index] + (to[index] - from[index]) * fraction;
}

/* Always from the inside out, so that two triangles cut their shared edge at the very same point. */
static struct clip_vertex intersect(const struct plane *plane, const struct clip_vertex *inside,
                                    const struct clip_vertex *outside)
{
    const double inside_distance = distance_to(plane, inside);
    const double fraction = inside_distance / (inside_distance - distance_to(plane, outside));
    struct clip_vertex vertex;
    mix(vertex.position, inside->position, outside->position, 4, fraction);
    mix(vertex.distances, inside->distances, outside->distances, TP_MAX_CLIP_DISTANCES, fraction);
    mix(vertex.weights, inside->weights, outside->weights, 3, fraction);
    return vertex;
}

/* Sutherland and Hodgman's step. A line is not closed, so it keeps two corners. */
static uint32_t clip_to_plane(const struct plane *plane, struct clip_vertex *vertices, uint32_t count,
                              bool is_closed)
{
    uint32_t outside = 0;
    for (uint32_t index = 0; index < count; index++)
        outside |= (uint32_t)(distance_to(plane, &vertices[index]) < 0.0) << index;
    if (outside == 0)
        return count;

    struct clip_vertex kept[2 * TP_MAX_POLYGON_CORNERS];
    uint32_t kept_count = 0;
    for (uint32_t index = 0; index < count; index++) {
        const uint32_t next = (index + 1) % count;
        const bool is_outside = (outside >> index) & 1;
        if (!is_outside)
            kept[kept_count++] = vertices[index];
        if (is_outside != ((outside >> next) & 1) && (is_closed || next != 0))
            kept[kept_count++] =
                intersect(plane, &vertices[is_outside ? next : index], &vertices[is_outside ? index : next]);
    }
    /* Rounding can make a sliver cross a plane more than twice. */
    kept_count = TP_MIN(kept_count, TP_MAX_POLYGON_CORNERS);
    memcpy(vertices, kept, kept_count * sizeof(kept[0]));
    return kept_count;
}

/* Returns false for a position that is not finite. */
static bool load_vertex(const struct tp_geometry_worker *worker, uint32_t slot, struct clip_vertex *vertex)
{
    *vertex = (struct clip_vertex){0};
    for (uint32_t index = 0; index < worker->geometry->clip_distance_count; index++)
        vertex->distances[index] =
            tp_vertex_word(&worker->store, slot, TP_ROW_CLIP_DISTANCES + index)->number;
    for (uint32_t axis = 0; axis < 4; axis++)
        vertex->position[axis] = tp_vertex_word(&worker->store, slot, TP_ROW_POSITION + axis)->number;
    return isfinite(vertex->position[0] + vertex->position[1] + vertex->position[2] + vertex->position[3]);
}

static bool is_culled_by_distance(const struct tp_geometry_worker *worker,
                                  const struct tp_primitive *primitive)
{
    for (uint32_t index = 0; index < worker->geometry->cull_distance_count; index++) {
        bool all_outside = true;
        for (uint32_t corner = 0; corner < worker->geometry->corner_count; corner++)
            all_outside &=
                tp_vertex_word(&worker->store, primitive->slots[corner], TP_ROW_CULL_DISTANCES + index)
                    ->number < 0.0F;
        if (all_outside)
            return true;
    }
    return false;
}

/* The vector path's arithmetic, step for step, so that clipped triangles meet their neighbours exactly. */
static struct tp_corner project(const struct tp_view_transform *view, const struct clip_vertex *vertex)
{
    const float inverse_w = 1.0F / TP_MAX((float)vertex->position[3], TP_SMALLEST_W);
    float screen[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        screen[axis] = (float)vertex->position[axis] * inverse_w * view->scale[axis] + view->offset[axis];
    return (struct tp_corner){
        .position = {tp_snap(screen[0]), tp_snap(screen[1]), screen[2], inverse_w},
        .weights = {vertex->weights[0], vertex->weights[1], vertex->weights[2]},
    };
}

static uint32_t clip_to_planes(const struct tp_geometry_worker *worker, const struct tp_primitive *primitive,
                               struct tp_corner corners[TP_MAX_POLYGON_CORNERS])
{
    const uint32_t corner_count = worker->geometry->corner_count;
    struct clip_vertex vertices[TP_MAX_POLYGON_CORNERS];
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (!load_vertex(worker, primitive->slots[corner], &vertices[corner]))
            return 0;
        vertices[corner].weights[corner] = 1.0;
    }
    if (is_culled_by_distance(worker, primitive))
        return 0;

    const struct tp_view_transform *view = &worker->geometry->views[primitive->viewport];
    struct plane planes[TP_MAX_CLIP_PLANES];
    const uint32_t plane_count = list_planes(worker, view, planes);
    uint32_t count = corner_count;
    for (uint32_t index = 0; index < plane_count && count > 0; index++)
        count = clip_to_plane(&planes[index], vertices, count, corner_count == 3);

    for (uint32_t index = 0; index < count; index++)
        corners[index] = project(view, &vertices[index]);
    return count;
}

uint32_t tp_clip(const struct tp_geometry_worker *worker, const struct tp_primitive *primitive,
                 struct tp_corner corners[TP_MAX_POLYGON_CORNERS])
{
    if (worker->geometry->writes_viewport)
        return clip_to_planes(worker, primitive, corners);

    /* Otherwise the vertices have been projected, and most primitives are wholly in or out. */
    uint32_t in_any = 0;
    uint32_t in_all = ~(uint32_t)TP_OUTSIDE_GUARD_BAND;
    for (uint32_t corner = 0; corner < worker->geometry->corner_count; corner++) {
        const uint32_t slot = primitive->slots[corner];
        in_any |= worker->outcodes[slot];
        in_all &= worker->outcodes[slot];
        corners[corner] = (struct tp_corner){.position = worker->positions[slot]};
        corners[corner].weights[corner] = 1.0;
    }
    if (in_all != 0)
        return 0;
    return in_any == 0 ? worker->geometry->corner_count : clip_to_planes(worker, primitive, corners);
}

#include "gpu/geometry/clip.h"

#include <math.h>

/* A primitive on its way to the binner. */
struct shape {
    struct tp_geometry_worker *worker;
    const struct tp_primitive *primitive;
    /* For each corner, its first row and that of its varyings. Points and lines repeat their last. */
    const union tp_word *outputs[3];
    const union tp_word *varyings[3];
    bool is_front;
    float depth_bias;
};

/* Twice the area; positive for clockwise. Exact, for positions on the sub-pixel grid. */
static double signed_area(const struct tp_screen_position *a, const struct tp_screen_position *b,
                          const struct tp_screen_position *c)
{
    return (double)(b->x_px - a->x_px) * (c->y_px - a->y_px) -
           (double)(c->x_px - a->x_px) * (b->y_px - a->y_px);
}

/* The step between floats at the largest of three depths. */
static float float_depth_step(float a, float b, float c)
{
    const float larger = TP_MAX(fabsf(a), fabsf(b));
    union tp_word power = {.number = TP_MAX(larger, fabsf(c))};
    power.bits &= 0x7f800000U;
    return power.number * 0x1p-23F;
}

float tp_depth_bias(const struct tp_geometry_worker *worker, const struct tp_screen_position *a,
                    const struct tp_screen_position *b, const struct tp_screen_position *c)
{
    const struct tp_raster_state *raster = &worker->state->raster;
    const float area = fabsf((float)signed_area(a, b, c));
    const float per_x = fabsf((b->z - a->z) * (c->y_px - a->y_px) - (c->z - a->z) * (b->y_px - a->y_px));
    const float per_y = fabsf((c->z - a->z) * (b->x_px - a->x_px) - (b->z - a->z) * (c->x_px - a->x_px));
    const float slope = area > 0.0F ? TP_MAX(per_x, per_y) / area : 0.0F;
    const float fixed_step = worker->geometry->depth_step;
    const float step = fixed_step > 0.0F ? fixed_step : float_depth_step(a->z, b->z, c->z);

    const float bias = slope * raster->depth_bias_slope + step * raster->depth_bias_constant;
    if (raster->depth_bias_clamp > 0.0F)
        return TP_MIN(bias, raster->depth_bias_clamp);
    return raster->depth_bias_clamp < 0.0F ? TP_MAX(bias, raster->depth_bias_clamp) : bias;
}

/* A row of the primitive's own corners, mixed. Corners with no share may hold anything, NaN included. */
static float mix_row(const union tp_word *const first_rows[3], size_t row, const double weights[3])
{
    double sum = 0.0;
    for (uint32_t corner = 0; corner < 3; corner++) {
        if (weights[corner] != 0.0)
            sum += weights[corner] * first_rows[corner][row * TP_LANES].number;
    }
    return (float)sum;
}

/* The primitive's own corner that it lies on, or 3. */
static uint32_t own_corner(const struct tp_corner *corner)
{
    const double *weights = corner->weights;
    if (weights[1] == 0.0 && weights[2] == 0.0)
        return 0;
    if (weights[0] == 0.0 && (weights[1] == 0.0 || weights[2] == 0.0))
        return weights[2] == 0.0 ? 1 : 2;
    return 3;
}

static void mix_varyings(const struct shape *shape, const struct tp_corner *corner, union tp_word *varyings)
{
    const struct tp_geometry_state *geometry = shape->worker->geometry;
    double screen_weights[3];
    for (uint32_t index = 0; index < 3; index++) {
        const double w = shape->outputs[index][(size_t)(TP_ROW_POSITION + 3) * TP_LANES].number;
        screen_weights[index] = corner->weights[index] * w * corner->position.inverse_w;
    }
    for (size_t index = 0; index < geometry->varyings.count; index++) {
        const enum tp_interpolation mode = geometry->interpolation[index];
        if (mode == TP_INTERPOLATE_FLAT)
            varyings[index] = shape->varyings[shape->primitive->provoking_corner][index * TP_LANES];
        else
            varyings[index].number = mix_row(
                shape->varyings, index, mode == TP_INTERPOLATE_LINEAR ? screen_weights : corner->weights);
    }
}

static void write_vertex(const struct shape *shape, const struct tp_corner *corner,
                         struct tp_screen_position *record)
{
    *record = corner->position;
    union tp_word *varyings = (union tp_word *)(record + 1);
    const uint32_t own = own_corner(corner);
    if (own == 3) {
        mix_varyings(shape, corner, varyings);
        return;
    }
    const struct tp_geometry_state *geometry = shape->worker->geometry;
    const union tp_word *smooth = shape->varyings[own];
    const union tp_word *flat = shape->varyings[shape->primitive->provoking_corner];
    for (size_t index = 0, count = geometry->varyings.count; index < count; index++)
        varyings[index] =
            (geometry->interpolation[index] == TP_INTERPOLATE_FLAT ? flat : smooth)[index * TP_LANES];
}

static struct tp_box covered_box(const struct shape *shape, const struct tp_screen_position *const corners[3])
{
    const struct tp_geometry_state *geometry = shape->worker->geometry;
    struct tp_box fixed = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
#pragma GCC unroll 3
    for (uint32_t corner = 0; corner < 3; corner++) {
        const int32_t x = (int32_t)(corners[corner]->x_px * TP_SUBPIXELS);
        const int32_t y = (int32_t)(corners[corner]->y_px * TP_SUBPIXELS);
        fixed = (struct tp_box){TP_MIN(fixed.x0, x), TP_MIN(fixed.y0, y), TP_MAX(fixed.x1, x),
                                TP_MAX(fixed.y1, y)};
    }
    const int32_t to_first = TP_SUBPIXELS / 2 - 1 - geometry->sample_reach;
    const int32_t to_last = geometry->sample_reach - TP_SUBPIXELS / 2;
    const struct tp_box box_px = {
        (fixed.x0 + to_first) >> TP_SUBPIXEL_BITS, (fixed.y0 + to_first) >> TP_SUBPIXEL_BITS,
        (fixed.x1 + to_last) >> TP_SUBPIXEL_BITS, (fixed.y1 + to_last) >> TP_SUBPIXEL_BITS};
    return tp_box_intersect(box_px, geometry->views[shape->primitive->viewport].bounds_px);
}

static double polygon_area(const struct tp_corner *corners, uint32_t count)
{
    double area = 0.0;
    for (uint32_t index = 2; index < count; index++)
        area += signed_area(&corners[0].position, &corners[index - 1].position, &corners[index].position);
    return area;
}

/* Bins a convex polygon as a fan, and returns the number of its first vertex. */
static uint32_t add_polygon(const struct shape *shape, const struct tp_corner *corners, uint32_t count)
{
    struct tp_binner *binner = &shape->worker->binner;
    const uint32_t first = tp_binner_add_vertices(binner, count);
    for (uint32_t index = 0; index < count; index++)
        write_vertex(shape, &corners[index], tp_binner_vertex(binner, first + index));

    const bool is_clockwise = polygon_area(corners, count) > 0.0;
    for (uint32_t index = 2; index < count; index++) {
        const uint32_t second = is_clockwise ? index - 1 : index;
        const uint32_t third = is_clockwise ? index : index - 1;
        const struct tp_screen_position *const positions[3] = {
            &corners[0].position, &corners[second].position, &corners[third].position};
        const struct tp_box box_px = covered_box(shape, positions);
        /* Snapping can flatten a sliver of the fan, or turn it over. */
        if (signed_area(positions[0], positions[1], positions[2]) <= 0.0 || tp_box_is_empty(box_px))
            continue;
        const struct tp_triangle triangle = {
            .corners = {(uint16_t)first, (uint16_t)(first + second), (uint16_t)(first + third)},
            .flags = (uint16_t)(shape->primitive->viewport | (shape->is_front ? TP_TRIANGLE_FRONT : 0)),
            .primitive_id = shape->primitive->id,
            .depth_bias = shape->depth_bias,
        };
        tp_binner_add(binner, triangle, box_px, shape->primitive->layer);
    }
    return first;
}

TP_INLINE struct tp_corner moved(struct tp_corner corner, float x_px, float y_px)
{
    corner.position.x_px = tp_snap(corner.position.x_px + x_px);
    corner.position.y_px = tp_snap(corner.position.y_px + y_px);
    return corner;
}

/* NaN gives the least. */
static float bounded_size_px(float size_px)
{
    return size_px > 1.0F ? TP_MIN(size_px, TP_MAX_POINT_AND_LINE_SIZE_PX) : 1.0F;
}

static void add_point(const struct shape *shape, const struct tp_corner *centre)
{
    struct tp_geometry_worker *worker = shape->worker;
    float size_px = 1.0F;
    if (worker->geometry->writes_point_size)
        size_px = bounded_size_px(mix_row(shape->outputs, TP_ROW_POINT_SIZE, centre->weights));
    static const float coordinates[4][2] = {{0.0F, 0.0F}, {1.0F, 0.0F}, {1.0F, 1.0F}, {0.0F, 1.0F}};
    struct tp_corner corners[4];
    for (uint32_t index = 0; index < 4; index++)
        corners[index] = moved(*centre, (coordinates[index][0] - 0.5F) * size_px,
                               (coordinates[index][1] - 0.5F) * size_px);
    const uint32_t first = add_polygon(shape, corners, 4);

    const struct tp_varying_layout *layout = &worker->geometry->varyings;
    for (uint32_t index = 0; index < 4 && layout->first_point_coordinate < layout->count; index++) {
        union tp_word *varyings = (union tp_word *)(tp_binner_vertex(&worker->binner, first + index) + 1);
        varyings[layout->first_point_coordinate].number = coordinates[index][0];
        varyings[layout->first_point_coordinate + 1].number = coordinates[index][1];
    }
}

/* The point at a fraction of the way from one end to the other, measured on the screen. */
static struct tp_corner along_line(const struct tp_corner *from, const struct tp_corner *to, float fraction)
{
    const struct tp_screen_position *a = &from->position;
    const struct tp_screen_position *b = &to->position;
    struct tp_corner corner = moved(*from, (b->x_px - a->x_px) * fraction, (b->y_px - a->y_px) * fraction);
    const float inverse_w = a->inverse_w + (b->inverse_w - a->inverse_w) * fraction;
    corner.position.z = a->z + (b->z - a->z) * fraction;
    if (inverse_w <= 0.0F)
        return corner;

    corner.position.inverse_w = inverse_w;
    const double share = (double)fraction * b->inverse_w / inverse_w;
    for (uint32_t index = 0; index < 3; index++)
        corner.weights[index] += (to->weights[index] - from->weights[index]) * share;
    return corner;
}

/*
 * The diamond-exit rule: an end inside a pixel's diamond has not yet left it. Moving that end back to the
 * pixel's edge makes a start cover the pixel, and an end miss it. Returns the move along the major axis.
 */
static float diamond_shift_px(const struct tp_screen_position *end, bool is_x_major, bool runs_forward)
{
    const float x_px = end->x_px - floorf(end->x_px);
    const float y_px = end->y_px - floorf(end->y_px);
    if (fabsf(x_px - 0.5F) + fabsf(y_px - 0.5F) >= 0.5F)
        return 0.0F;
    return (runs_forward ? 0.0F : 1.0F) - (is_x_major ? x_px : y_px);
}

static void add_line(const struct shape *shape, const struct tp_corner *start, const struct tp_corner *end)
{
    const struct tp_raster_state *raster = &shape->worker->state->raster;
    const float run_px = end->position.x_px - start->position.x_px;
    const float rise_px = end->position.y_px - start->position.y_px;
    if (run_px == 0.0F && rise_px == 0.0F)
        return;
    const float width_px = bounded_size_px(raster->line_width_px);

    struct tp_corner ends[2] = {*start, *end};
    float side_x_px = 0.0F;
    float side_y_px = 0.0F;
    if (raster->line_mode == VK_LINE_RASTERIZATION_MODE_BRESENHAM) {
        const bool is_x_major = fabsf(run_px) >= fabsf(rise_px);
        const float length_px = is_x_major ? run_px : rise_px;
        ends[0] = along_line(start, end,
                             diamond_shift_px(&start->position, is_x_major, length_px > 0.0F) / length_px);
        ends[1] = along_line(
            start, end, 1.0F + diamond_shift_px(&end->position, is_x_major, length_px > 0.0F) / length_px);
        *(is_x_major ? &side_y_px : &side_x_px) = rintf(width_px) * 0.5F;
    } else {
        const float scale = 0.5F * width_px / sqrtf(run_px * run_px + rise_px * rise_px);
        side_x_px = -rise_px * scale;
        side_y_px = run_px * scale;
    }
    const struct tp_corner corners[4] = {
        moved(ends[0], -side_x_px, -side_y_px),
        moved(ends[1], -side_x_px, -side_y_px),
        moved(ends[1], side_x_px, side_y_px),
        moved(ends[0], side_x_px, side_y_px),
    };
    add_polygon(shape, corners, 4);
}

/* From the largest triangle of the fan, whose slope snapping has disturbed least. */
static float polygon_depth_bias(const struct tp_geometry_worker *worker, const struct tp_corner *corners,
                                uint32_t count)
{
    uint32_t largest = 2;
    double largest_area = 0.0;
    for (uint32_t index = 2; index < count; index++) {
        const double area =
            fabs(signed_area(&corners[0].position, &corners[index - 1].position, &corners[index].position));
        if (area > largest_area) {
            largest = index;
            largest_area = area;
        }
    }
    return tp_depth_bias(worker, &corners[0].position, &corners[largest - 1].position,
                         &corners[largest].position);
}

static void add_triangle(struct shape *shape, const struct tp_corner *corners, uint32_t count)
{
    const struct tp_geometry_worker *worker = shape->worker;
    const struct tp_raster_state *raster = &worker->state->raster;
    const double area = polygon_area(corners, count);
    /* The specification calls a polygon with no area back-facing. */
    shape->is_front = raster->front_face == VK_FRONT_FACE_CLOCKWISE ? area > 0.0 : area < 0.0;
    if (raster->cull_mode & (shape->is_front ? VK_CULL_MODE_FRONT_BIT : VK_CULL_MODE_BACK_BIT))
        return;
    if (raster->depth_bias)
        shape->depth_bias = polygon_depth_bias(worker, corners, count);

    if (raster->polygon_mode == VK_POLYGON_MODE_FILL) {
        add_polygon(shape, corners, count);
        return;
    }
    for (uint32_t index = 0; index < count; index++) {
        if (raster->polygon_mode == VK_POLYGON_MODE_LINE)
            add_line(shape, &corners[index], &corners[(index + 1) % count]);
        else
            add_point(shape, &corners[index]);
    }
}

void tp_submit_one(struct tp_geometry_worker *worker, const struct tp_primitive *primitive)
{
    struct tp_corner corners[TP_MAX_POLYGON_CORNERS];
    const uint32_t count = tp_clip(worker, primitive, corners);
    const uint32_t corner_count = worker->geometry->corner_count;
    if (count == 0 || count < corner_count)
        return;

    struct shape shape = {.worker = worker, .primitive = primitive, .is_front = true};
    for (uint32_t corner = 0; corner < 3; corner++) {
        const uint32_t slot = primitive->slots[TP_MIN(corner, corner_count - 1)];
        shape.outputs[corner] = tp_vertex_word(&worker->store, slot, 0);
        shape.varyings[corner] =
            tp_vertex_word(&worker->varying_store, worker->numbers[slot], TP_ROW_VARYINGS);
    }
    if (corner_count == 1)
        add_point(&shape, &corners[0]);
    else if (corner_count == 2)
        add_line(&shape, &corners[0], &corners[1]);
    else
        add_triangle(&shape, corners, count);
}

/*
 * The rasterizer: sets up a vector of triangles at once, then walks each one's blocks, sixteen pixels at a
 * step. Built for each instruction set.
 */
#include "gpu/record/hooks.h"
#include "gpu/tile/depth_stencil.h"
#include "gpu/tile/shade.h"

/*
 * In sub-pixels an edge function needs 47 bits. From one pixel's centre to the next it moves by whole
 * multiples of 256, so its low byte never changes its sign, and the rest fits 32 bits anywhere in a tile.
 * Pixels where all three values are at least zero are inside.
 */
struct edges {
    tp_ints per_x;
    tp_ints per_y;
    tp_ints value;    /* At the first pixel of the triangle's first block. */
    tp_ints low_byte; /* What `value` leaves out; samples off the centre need it. */
};

struct setups {
    struct edges edges[3];
    struct tp_boxes blocks;
    struct tp_depth_planes depth;
    tp_floats x_px; /* Of that first pixel's centre, from corner 0. */
    tp_floats y_px;
    tp_ints flags;
};

/* What is fixed while a run is drawn. The constants among it pick a specialised copy of the code. */
struct walk {
    struct tp_tile *tile;
    const struct tp_fragment_state *state;
    struct tp_sample_tests tests;
    enum tp_fragment_path path;
    uint32_t sample_count;
    uint32_t sample_mask;
    bool is_counted;
    bool is_recorded;
    uint32_t tags_offset_B;
    uint32_t block_size_B;
    uint32_t row_shift;
};

struct tally {
    uint64_t samples;
    uint64_t fragments;
};

TP_INLINE struct edges set_up_edge(const tp_ints x[3], const tp_ints y[3], uint32_t from,
                                   const struct tp_boxes *blocks)
{
    const uint32_t to = (from + 1) % 3;
    const tp_ints per_x = y[from] - y[to];
    const tp_ints per_y = x[to] - x[from];
    /* A pixel on a top or a left edge is inside; one on any other edge is not. */
    const tp_mask owns_edge =
        tp_less(tp_splat(0), per_x + per_x + tp_min(tp_max(per_y, tp_splat(0)), tp_splat(1)));

    /* The way from the corner to that first pixel's centre, as whole pixels and a signed rest. */
    const tp_ints way_x = (blocks->x0 << (TP_BLOCK_SHIFT + TP_SUBPIXEL_BITS)) + TP_SUBPIXELS - x[from];
    const tp_ints way_y = (blocks->y0 << (TP_BLOCK_SHIFT + TP_SUBPIXEL_BITS)) + TP_SUBPIXELS - y[from];
    const tp_ints rest = per_x * ((way_x & (TP_SUBPIXELS - 1)) - TP_SUBPIXELS / 2) +
                         per_y * ((way_y & (TP_SUBPIXELS - 1)) - TP_SUBPIXELS / 2) -
                         tp_choose(owns_edge, tp_splat(0), tp_splat(1));
    const tp_ints whole =
        tp_saturated_dot(per_x, way_x >> TP_SUBPIXEL_BITS, per_y, way_y >> TP_SUBPIXEL_BITS);
    return (struct edges){per_x, per_y, whole + (rest >> TP_SUBPIXEL_BITS), rest & (TP_SUBPIXELS - 1)};
}

/* Returns a bit for each triangle that may cover something within the bounds. */
static uint32_t set_up(struct setups *setups, const struct tp_tile *tile, const struct tp_run *run,
                       struct tp_box bounds_px)
{
    const struct tp_prepared_state *prepared = run->chunk->draw->prepared;
    const struct tp_triangle *records[TP_VECTOR_LANES];
#pragma GCC unroll 16
    for (uint32_t lane = 0; lane < TP_VECTOR_LANES; lane++)
        records[lane] = &run->chunk->triangles[run->entries[TP_MIN(lane, run->count - 1)]];
    const struct tp_triangles triangles = tp_load_triangles(records);

    tp_ints x[3];
    tp_ints y[3];
#pragma GCC unroll 3
    for (uint32_t corner = 0; corner < 3; corner++) {
        x[corner] = tp_round((triangles.x_px[corner] - (float)tile->origin_px[0]) * (float)TP_SUBPIXELS);
        y[corner] = tp_round((triangles.y_px[corner] - (float)tile->origin_px[1]) * (float)TP_SUBPIXELS);
    }
    const struct tp_boxes boxes = tp_covered_boxes(x, y, prepared->geometry.sample_reach, bounds_px);
    setups->blocks = (struct tp_boxes){boxes.x0 >> TP_BLOCK_SHIFT, boxes.y0 >> TP_BLOCK_SHIFT,
                                       boxes.x1 >> TP_BLOCK_SHIFT, boxes.y1 >> TP_BLOCK_SHIFT};
#pragma GCC unroll 3
    for (uint32_t corner = 0; corner < 3; corner++)
        setups->edges[corner] = set_up_edge(x, y, corner, &setups->blocks);

    const float *range = prepared->fragment.depth_ranges[records[0]->flags & TP_TRIANGLE_VIEWPORT_MASK];
    setups->depth = tp_depth_planes(&triangles);
    tp_clamp_depth_planes(&setups->depth, tp_splat_float(range[0]), tp_splat_float(range[1]));
    setups->x_px = tp_to_floats(setups->blocks.x0 << TP_BLOCK_SHIFT) + ((float)tile->origin_px[0] + 0.5F) -
                   triangles.x_px[0];
    setups->y_px = tp_to_floats(setups->blocks.y0 << TP_BLOCK_SHIFT) + ((float)tile->origin_px[1] + 0.5F) -
                   triangles.y_px[0];
    setups->flags = triangles.flags;
    return ~tp_empty_boxes(&boxes) & ((1U << run->count) - 1);
}

/* One triangle, spread over the lanes of a block's first vector. */
struct triangle {
    const struct tp_triangle *record;
    uint32_t tag;
    const struct tp_stencil_face *face;
    tp_ints per_x[3];
    tp_ints per_y[3];
    struct tp_depth_planes depth;
    int32_t sample_edges[TP_MAX_SAMPLES][3]; /* What each sample adds to an edge's value. */
    int32_t widest_edges[3];                 /* The most of those. */
};

/* The values at a block's first vector of pixels. */
struct position {
    tp_ints edges[3];
    tp_floats x_px;
    tp_floats y_px;
};

/* Where a block's vectors start: quads are in reading order. */
TP_INLINE int32_t part_x_px(size_t part)
{
    return (int32_t)(part * TP_VECTOR_LANES / 4 % 2 * 2);
}

TP_INLINE int32_t part_y_px(size_t part)
{
    return (int32_t)(part * TP_VECTOR_LANES / 8 * 2);
}

/* The lanes that are inside all three edges, once each has been moved by its offset. */
TP_INLINE uint32_t inside_lanes(const struct triangle *triangle, const struct position *position,
                                const int32_t *offsets)
{
    uint32_t outside = 0;
    TP_FOR_EACH_PART (part) {
        tp_ints signs = tp_splat(0);
#pragma GCC unroll 3
        for (uint32_t edge = 0; edge < 3; edge++) {
            signs |= position->edges[edge] + triangle->per_x[edge] * part_x_px(part) +
                     triangle->per_y[edge] * part_y_px(part) + (offsets ? offsets[edge] : 0);
        }
        outside |= tp_sign_bits(signs) << (part * TP_VECTOR_LANES);
    }
    return ~outside;
}

/* Tests one sample of the covered lanes, tags those that pass, and returns them. */
TP_INLINE uint32_t draw_sample(const struct walk *walk, const struct triangle *triangle,
                               const struct position *position, uint8_t *planes, uint32_t covered,
                               struct tp_sample_offset offset)
{
    const struct tp_sample_tests *tests = &walk->tests;
    uint32_t passed_lanes = 0;
    TP_FOR_EACH_PART (part) {
        tp_mask passed = tp_mask_of_part(covered, part);
        if (!tests->is_quick || tests->state.depth_test) {
            /* Subtracting, because the compiler may drop "- 0" and must keep "+ 0". */
            const tp_floats x_px =
                position->x_px - (float)(-part_x_px(part) * TP_SAMPLE_GRID - offset.x) / TP_SAMPLE_GRID;
            const tp_floats y_px =
                position->y_px - (float)(-part_y_px(part) * TP_SAMPLE_GRID - offset.y) / TP_SAMPLE_GRID;
            const struct tp_tested sample = {
                .covered = passed,
                .depth = tp_stored_depth(tests, tp_depth_at(&triangle->depth, x_px, y_px)),
                .reference = tp_splat(triangle->face->reference),
                .stored_depth = (tp_ints *)(planes + tests->depth_offset_B) + part,
                .stored_stencil = (tp_ints *)(planes + tests->stencil_offset_B) + part,
            };
            passed = tests->is_quick ? tp_test_quickly(tests, &sample)
                                     : tp_test_fully(tests, triangle->face, &sample);
        }
        if (walk->path == TP_PATH_DEFERRED) {
            tp_ints *tags = (tp_ints *)(planes + walk->tags_offset_B) + part;
            *tags = tp_choose(passed, tp_splat((int32_t)triangle->tag), *tags);
        }
        passed_lanes |= tp_mask_bits(passed) << (part * TP_VECTOR_LANES);
    }
    return passed_lanes;
}

TP_INLINE void count_block(const struct walk *walk, const uint32_t *passed, uint32_t any_passed,
                           struct tally *tally)
{
    uint32_t samples = 0;
    for (uint32_t sample = 0; sample < walk->sample_count; sample++)
        samples += (uint32_t)__builtin_popcount(passed[sample]);
    tally->samples += samples;
    tally->fragments += walk->state->runs_per_sample ? samples : (uint32_t)__builtin_popcount(any_passed);
}

TP_INLINE void draw_block(const struct walk *walk, const struct triangle *triangle,
                          const struct position *position, uint32_t column, uint32_t row, struct tally *tally)
{
    const bool is_multisampled = walk->sample_count > 1;
    const uint32_t allowed = walk->tile->column_lanes[column] & walk->tile->row_lanes[row];
    const uint32_t touched =
        inside_lanes(triangle, position, is_multisampled ? triangle->widest_edges : NULL) & allowed;
    if (touched == 0)
        return;

    struct tp_tile *tile = walk->tile;
    const uint32_t block = (row << walk->row_shift) + column;
    const size_t offset_B = (size_t)block * walk->block_size_B;
    uint32_t inside[TP_MAX_SAMPLES];
    uint32_t passed[TP_MAX_SAMPLES];
    uint32_t any_passed = 0;
    for (uint32_t sample = 0; sample < walk->sample_count; sample++) {
        uint32_t covered = touched;
        if (is_multisampled)
            covered = (walk->sample_mask >> sample) & 1
                          ? inside_lanes(triangle, position, triangle->sample_edges[sample]) & allowed
                          : 0;
        inside[sample] = covered;
        passed[sample] = draw_sample(
            walk, triangle, position, tile->memory + offset_B + sample * TP_PLANE_B, covered,
            is_multisampled ? walk->state->sample_offsets[sample] : (struct tp_sample_offset){0, 0});
        any_passed |= passed[sample];
    }

    if (walk->is_recorded) {
        const uint32_t place = tp_quad_place(offset_B, column * TP_BLOCK_PX, row * TP_BLOCK_PX);
        tp_record_block(
            tile->context.base.recorder,
            &(struct tp_recorded_block){triangle->record, place, walk->sample_count, inside, passed});
    }
    if (walk->is_counted)
        count_block(walk, passed, any_passed, tally);
    if (walk->path == TP_PATH_DEFERRED) {
        tile->tagged_lanes[block] |= (uint16_t)any_passed;
    } else if (walk->path == TP_PATH_ORDERED) {
        const struct tp_quad first = {.triangle = triangle->record,
                                      .place =
                                          tp_quad_place(offset_B, column * TP_BLOCK_PX, row * TP_BLOCK_PX)};
        tile->queued_count +=
            tp_append_quads(tile->queue + tile->queued_count, first, passed, walk->sample_count);
    }
}

TP_INLINE void place_samples(const struct walk *walk, const struct setups *setups, size_t lane,
                             struct triangle *triangle)
{
    for (uint32_t edge = 0; edge < 3; edge++) {
        const struct edges *edges = &setups->edges[edge];
        triangle->widest_edges[edge] = INT32_MIN;
        for (uint32_t sample = 0; sample < walk->sample_count; sample++) {
            const struct tp_sample_offset offset = walk->state->sample_offsets[sample];
            const int32_t sixteenths =
                (edges->low_byte[lane] >> 4) + edges->per_x[lane] * offset.x + edges->per_y[lane] * offset.y;
            triangle->sample_edges[sample][edge] = sixteenths >> 4;
            triangle->widest_edges[edge] = TP_MAX(triangle->widest_edges[edge], sixteenths >> 4);
        }
    }
}

TP_INLINE struct position spread_triangle(const struct walk *walk, const struct setups *setups, size_t lane,
                                          struct triangle *triangle)
{
    const tp_ints lanes = tp_lane_numbers();
    const tp_ints lane_x_px = (lanes & 1) | ((lanes >> 1) & 2);
    const tp_ints lane_y_px = ((lanes >> 1) & 1) | ((lanes >> 2) & 2);
    struct position position = {
        .x_px = tp_to_floats(lane_x_px) + setups->x_px[lane],
        .y_px = tp_to_floats(lane_y_px) + setups->y_px[lane],
    };
#pragma GCC unroll 3
    for (uint32_t edge = 0; edge < 3; edge++) {
        triangle->per_x[edge] = tp_splat(setups->edges[edge].per_x[lane]);
        triangle->per_y[edge] = tp_splat(setups->edges[edge].per_y[lane]);
        position.edges[edge] = setups->edges[edge].value[lane] + triangle->per_x[edge] * lane_x_px +
                               triangle->per_y[edge] * lane_y_px;
    }
    triangle->depth = (struct tp_depth_planes){
        .at_corner = tp_splat_float(setups->depth.at_corner[lane]),
        .per_x = tp_splat_float(setups->depth.per_x[lane]),
        .per_y = tp_splat_float(setups->depth.per_y[lane]),
        .bias = tp_splat_float(setups->depth.bias[lane]),
        .lowest = tp_splat_float(setups->depth.lowest[lane]),
        .highest = tp_splat_float(setups->depth.highest[lane]),
    };
    const struct tp_depth_stencil_state *tests = &walk->state->early_tests.state;
    triangle->face = setups->flags[lane] & TP_TRIANGLE_FRONT ? &tests->front : &tests->back;
    if (walk->sample_count > 1)
        place_samples(walk, setups, lane, triangle);
    return position;
}

TP_INLINE void walk_triangle(const struct walk *walk, const struct setups *setups, size_t lane,
                             struct triangle *triangle, struct tally *tally)
{
    const struct tp_box blocks = {setups->blocks.x0[lane], setups->blocks.y0[lane], setups->blocks.x1[lane],
                                  setups->blocks.y1[lane]};
    struct position row_start = spread_triangle(walk, setups, lane, triangle);
    for (int32_t row = blocks.y0; row <= blocks.y1; row++) {
        struct position position = row_start;
        for (int32_t column = blocks.x0; column <= blocks.x1; column++) {
            draw_block(walk, triangle, &position, (uint32_t)column, (uint32_t)row, tally);
#pragma GCC unroll 3
            for (uint32_t edge = 0; edge < 3; edge++)
                position.edges[edge] += triangle->per_x[edge] * TP_BLOCK_PX;
            position.x_px += (float)TP_BLOCK_PX;
        }
#pragma GCC unroll 3
        for (uint32_t edge = 0; edge < 3; edge++)
            row_start.edges[edge] += triangle->per_y[edge] * TP_BLOCK_PX;
        row_start.y_px += (float)TP_BLOCK_PX;
    }
}

/* A vector of triangles that are set up, and which of them to draw. */
struct work {
    const struct setups *setups;
    const struct tp_run *run;
    uint32_t lanes;
    uint32_t first_tag;
};

TP_INLINE void walk_triangles(struct walk walk, const struct work *work, struct tally *tally)
{
    TP_FOR_EACH_BIT (lane, work->lanes) {
        const uint32_t number = work->run->entries[lane];
        struct triangle triangle;
        triangle.record = &work->run->chunk->triangles[number];
        triangle.tag = work->first_tag + number;
        walk_triangle(&walk, work->setups, lane, &triangle, tally);
        if (walk.path == TP_PATH_ORDERED && walk.tile->queued_count >= TP_BATCH_QUADS)
            tp_shade_queue(walk.tile, false);
    }
}

/* The walk with the common cases made constant, so that each gets a loop of its own. */
TP_INLINE struct walk quick_walk(struct walk walk, enum tp_fragment_path path, uint32_t sample_count)
{
    walk.path = path;
    walk.sample_count = sample_count;
    walk.is_counted = false;
    walk.is_recorded = false;
    walk.tests.is_quick = true;
    return walk;
}

static __attribute__((noinline)) void walk_any(const struct walk *walk, const struct work *work,
                                               struct tally *tally)
{
    const bool is_quick = walk->tests.is_quick && !walk->is_counted && !walk->is_recorded;
    if (is_quick && walk->sample_count == 1 && walk->path == TP_PATH_DEFERRED)
        walk_triangles(quick_walk(*walk, TP_PATH_DEFERRED, 1), work, tally);
    else if (is_quick && walk->sample_count == 1 && walk->path == TP_PATH_UNSHADED)
        walk_triangles(quick_walk(*walk, TP_PATH_UNSHADED, 1), work, tally);
    else if (is_quick && walk->sample_count == 1)
        walk_triangles(quick_walk(*walk, TP_PATH_ORDERED, 1), work, tally);
    else if (is_quick && walk->sample_count == 4 && walk->path == TP_PATH_DEFERRED)
        walk_triangles(quick_walk(*walk, TP_PATH_DEFERRED, 4), work, tally);
    else
        walk_triangles(*walk, work, tally);
}

/* Draws part of a run whose triangles share a viewport. */
static void draw_in_viewport(struct walk walk, struct tp_run run, uint32_t first_tag, struct tally *tally)
{
    struct tp_tile *tile = walk.tile;
    const uint32_t viewport = run.chunk->triangles[run.entries[0]].flags & TP_TRIANGLE_VIEWPORT_MASK;
    const struct tp_box bounds_px =
        tp_box_in_tile(tile, run.chunk->draw->prepared->geometry.views[viewport].bounds_px);
    if (memcmp(&bounds_px, &tile->scissor_px, sizeof(bounds_px)) != 0) {
        tile->scissor_px = bounds_px;
        for (int32_t index = 0; index < TP_MAX_BLOCKS_ACROSS; index++) {
            tile->column_lanes[index] = (uint16_t)tp_column_lanes(bounds_px.x0 - index * TP_BLOCK_PX,
                                                                  bounds_px.x1 - index * TP_BLOCK_PX);
            tile->row_lanes[index] = (uint16_t)tp_row_lanes(bounds_px.y0 - index * TP_BLOCK_PX,
                                                            bounds_px.y1 - index * TP_BLOCK_PX);
        }
    }

    for (uint32_t first = 0; first < run.count; first += TP_VECTOR_LANES) {
        const struct tp_run part = {run.chunk, run.entries + first,
                                    TP_MIN(run.count - first, TP_VECTOR_LANES)};
        struct setups setups;
        const struct work work = {&setups, &part, set_up(&setups, tile, &part, bounds_px), first_tag};
        walk_any(&walk, &work, tally);
    }
}

void TP_PER_ISA(tp_rasterize)(struct tp_tile *tile, const struct tp_run *run, uint32_t first_tag)
{
    const struct tp_prepared_draw *draw = run->chunk->draw;
    const struct tp_fragment_state *state = &draw->prepared->fragment;
    if (state->sample_mask == 0)
        return;
    const struct walk walk = {
        .tile = tile,
        .state = state,
        .tests = state->early_tests,
        .path = state->path,
        .sample_count = state->sample_count,
        .sample_mask = state->sample_mask,
        .is_counted = draw->draw.statistics && !state->key.tests_late,
        .is_recorded = tile->context.base.recorder != NULL,
        .tags_offset_B = tile->sweep->layout->tags_offset_B,
        .block_size_B = tile->block_size_B,
        .row_shift = tile->row_shift,
    };
    struct tally tally = {0};
    const uint32_t step = draw->prepared->geometry.writes_viewport ? 1 : run->count;
    for (uint32_t first = 0; first < run->count; first += step)
        draw_in_viewport(walk, (struct tp_run){run->chunk, run->entries + first, step}, first_tag, &tally);

    if (walk.is_counted) {
        draw->draw.statistics->samples_passed += tally.samples;
        /* A query counts what passed the tests, so its result does not depend on what is drawn later. */
        if (state->path != TP_PATH_ORDERED && draw->draw.state->shaders[TP_STAGE_FRAGMENT])
            draw->draw.statistics->fragment_invocations += tally.fragments;
    }
}

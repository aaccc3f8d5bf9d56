/*
 * The rasterizer. One loop lists the blocks that a vector of triangles covers, and another tests them,
 * sixteen pixels at a step. Apart, neither has a branch that depends on coverage, and each fits the registers
 * of AVX2. Built for each instruction set.
 */
#include "gpu/record/hooks.h"
#include "gpu/tile/coarse_depth.h"
#include "gpu/tile/shade.h"

/* What is fixed while a run is drawn. The constants among it pick a specialised copy of the code. */
struct walk {
    struct tp_tile *tile;
    const struct tp_fragment_state *state;
    const struct tp_sample_tests *tests;
    enum tp_fragment_path path;
    uint32_t sample_count;
    bool is_quick;
    bool is_counted;
    bool is_recorded;
    bool has_coarse_depth;
};

struct covered_block {
    uint8_t triangle; /* Its lane. */
    uint8_t column;
    uint8_t row;
    uint16_t lanes[TP_MAX_SAMPLES];
};

/* A vector of triangles on their way. */
struct work {
    struct tp_setups setups;
    struct tp_run run;
    uint32_t first_tag;
    uint64_t samples_passed;
    uint64_t fragments_passed;
    /* Tested once there are TP_MAX_UNTESTED_BLOCKS, and each step writes one more than it keeps. */
    struct covered_block blocks[TP_MAX_UNTESTED_BLOCKS + TP_MAX_TILE_BLOCKS + 1];
};

/* Where in its block each lane of one of the block's vectors is. */
TP_INLINE tp_ints lane_x_px(size_t part)
{
    const tp_ints lanes = tp_lane_numbers() + (int32_t)(part * TP_VECTOR_LANES);
    return (lanes & 1) | ((lanes >> 1) & 2);
}

TP_INLINE tp_ints lane_y_px(size_t part)
{
    const tp_ints lanes = tp_lane_numbers() + (int32_t)(part * TP_VECTOR_LANES);
    return ((lanes >> 1) & 1) | ((lanes >> 2) & 2);
}

/* The values of a triangle's three edges over a block. */
struct edge_values {
    tp_ints parts[3][TP_PARTS];
};

TP_INLINE struct edge_values first_edge_values(const struct tp_setups *setups, size_t triangle)
{
    struct edge_values values;
#pragma GCC unroll 3
    for (size_t edge = 0; edge < 3; edge++) {
        const tp_ints per_x = tp_splat(setups->edges[edge].per_x[triangle]);
        const tp_ints per_y = tp_splat(setups->edges[edge].per_y[triangle]);
        const tp_ints first =
            setups->edges[edge].value[triangle] + per_x * lane_x_px(0) + per_y * lane_y_px(0);
        TP_FOR_EACH_PART (part)
            values.parts[edge][part] = first + per_x * lane_x_px(part)[0] + per_y * lane_y_px(part)[0];
    }
    return values;
}

TP_INLINE uint32_t inside_lanes(const struct walk *walk, const struct tp_setups *setups, size_t triangle,
                                const struct edge_values *values, uint32_t sample)
{
    uint32_t outside = 0;
    TP_FOR_EACH_PART (part) {
        tp_ints signs = tp_splat(0);
#pragma GCC unroll 3
        for (size_t edge = 0; edge < 3; edge++)
            signs |= values->parts[edge][part] +
                     (walk->sample_count > 1 ? setups->edges[edge].samples[sample][triangle] : 0);
        outside |= tp_sign_bits(signs) << (part * TP_VECTOR_LANES);
    }
    const bool is_masked = walk->sample_count > 1 && !((walk->state->sample_mask >> sample) & 1);
    return is_masked ? 0 : ~outside;
}

/* Appends the blocks that one triangle covers and coarse depth lets through, and returns the new count. */
TP_INLINE uint32_t cover_triangle(const struct walk *walk, struct work *work, size_t triangle, uint32_t count)
{
    const struct tp_tile *tile = walk->tile;
    const struct tp_setups *setups = &work->setups;
    const uint32_t first_column = (uint32_t)setups->blocks.x0[triangle];
    const uint32_t last_column = (uint32_t)setups->blocks.x1[triangle];
    const int32_t nearest = walk->has_coarse_depth ? setups->nearest[triangle] : INT32_MIN;
    struct edge_values values = first_edge_values(setups, triangle);
    uint32_t column = first_column;
    uint32_t row = (uint32_t)setups->blocks.y0[triangle];

    for (int32_t left = setups->block_count[triangle]; left > 0; left--) {
        struct covered_block *block = &work->blocks[count];
        const uint32_t allowed = tile->column_lanes[column] & tile->row_lanes[row];
        uint32_t any_lanes = 0;
        for (uint32_t sample = 0; sample < walk->sample_count; sample++) {
            block->lanes[sample] =
                (uint16_t)(inside_lanes(walk, setups, triangle, &values, sample) & allowed);
            any_lanes |= block->lanes[sample];
        }
        block->triangle = (uint8_t)triangle;
        block->column = (uint8_t)column;
        block->row = (uint8_t)row;
        const int32_t farthest = tile->coarse_depth.farthest[tp_coarse_cell(column, row)];
        count += (uint32_t)(any_lanes != 0) & ((uint32_t)(nearest < farthest) | !walk->has_coarse_depth);

        const uint32_t ends_row = column == last_column;
        column += 1 - ((column + 1 - first_column) & (0 - ends_row));
        row += ends_row;
#pragma GCC unroll 3
        for (size_t edge = 0; edge < 3; edge++) {
            TP_FOR_EACH_PART (part)
                values.parts[edge][part] += setups->edges[edge].steps[ends_row][triangle];
        }
    }
    return count;
}

TP_INLINE tp_ints depth_of(const struct walk *walk, const struct tp_setups *setups,
                           const struct covered_block *block, uint32_t sample, size_t part)
{
    static const float block_starts_px[TP_MAX_BLOCKS_ACROSS] = {0,  4,  8,  12, 16, 20, 24, 28,
                                                                32, 36, 40, 44, 48, 52, 56, 60};
    const size_t triangle = block->triangle;
    const struct tp_depth_planes plane = {
        .at_corner = tp_splat_float(setups->depth.at_corner[triangle]),
        .per_x = tp_splat_float(setups->depth.per_x[triangle]),
        .per_y = tp_splat_float(setups->depth.per_y[triangle]),
        .bias = tp_splat_float(setups->depth.bias[triangle]),
        .lowest = tp_splat_float(setups->depth.lowest[triangle]),
        .highest = tp_splat_float(setups->depth.highest[triangle]),
    };
    /* All of these sums are exact. */
    tp_floats x_px = tp_splat_float(setups->x_px[triangle]) + block_starts_px[block->column] +
                     tp_to_floats(lane_x_px(part));
    tp_floats y_px =
        tp_splat_float(setups->y_px[triangle]) + block_starts_px[block->row] + tp_to_floats(lane_y_px(part));
    if (walk->sample_count > 1) {
        x_px += (float)walk->state->sample_offsets[sample].x / TP_SAMPLE_GRID;
        y_px += (float)walk->state->sample_offsets[sample].y / TP_SAMPLE_GRID;
    }
    return tp_stored_depth(walk->tests, tp_depth_at(&plane, x_px, y_px));
}

/* Tests one sample of a block, tags the lanes that pass, and returns them. `planes` has that sample added. */
TP_INLINE uint32_t test_sample(const struct walk *walk, const struct work *work,
                               const struct covered_block *block, uint32_t sample, uint8_t *planes)
{
    const struct tp_sample_tests *tests = walk->tests;
    const bool is_front = work->setups.flags[block->triangle] & TP_TRIANGLE_FRONT;
    const struct tp_stencil_face *face =
        is_front ? &walk->state->early_tests.state.front : &walk->state->early_tests.state.back;
    const tp_ints tag = tp_splat((int32_t)(work->first_tag + work->run.entries[block->triangle]));
    const uint32_t covered = block->lanes[sample];
    const bool has_tests = !walk->is_quick || tests->state.depth_test;
    tp_ints depths[TP_PARTS] = {0};
    if (has_tests) {
        TP_FOR_EACH_PART (part)
            depths[part] = depth_of(walk, &work->setups, block, sample, part);
    }

    uint32_t passed_lanes = 0;
    TP_FOR_EACH_PART (part) {
        const struct tp_tested tested = {
            .covered = tp_mask_of_part(covered, part),
            .depth = depths[part],
            .reference = tp_splat(face->reference),
            .stored_depth = (tp_ints *)(planes + tests->depth_offset_B) + part,
            .stored_stencil = (tp_ints *)(planes + tests->stencil_offset_B) + part,
        };
        tp_mask passed = tested.covered;
        if (has_tests)
            passed = walk->is_quick ? tp_test_quickly(tests, &tested) : tp_test_fully(tests, face, &tested);
        if (walk->path == TP_PATH_DEFERRED) {
            tp_ints *tags = (tp_ints *)(planes + walk->tile->tags_offset_B) + part;
            *tags = tp_choose(passed, tag, *tags);
        }
        passed_lanes |= tp_mask_bits(passed) << (part * TP_VECTOR_LANES);
    }
    return passed_lanes;
}

TP_INLINE void count_block(const struct walk *walk, struct work *work, const uint32_t *passed,
                           uint32_t any_passed)
{
    uint32_t samples = 0;
    for (uint32_t sample = 0; sample < walk->sample_count; sample++)
        samples += (uint32_t)__builtin_popcount(passed[sample]);
    work->samples_passed += samples;
    work->fragments_passed +=
        walk->state->runs_per_sample ? samples : (uint32_t)__builtin_popcount(any_passed);
}

TP_INLINE void test_block(const struct walk *walk, struct work *work, const struct covered_block *block)
{
    struct tp_tile *tile = walk->tile;
    const uint32_t number = tp_block_number(tile, block->column, block->row);
    const size_t offset_B = (size_t)number * tile->block_size_B;
    const struct tp_quad first = {
        .triangle = &work->run.chunk->triangles[work->run.entries[block->triangle]],
        .place = tp_quad_place(offset_B, block->column * TP_BLOCK_PX, block->row * TP_BLOCK_PX),
    };
    uint32_t covered[TP_MAX_SAMPLES];
    uint32_t passed[TP_MAX_SAMPLES];
    uint32_t any_passed = 0;
    for (uint32_t sample = 0; sample < walk->sample_count; sample++) {
        covered[sample] = block->lanes[sample];
        passed[sample] =
            test_sample(walk, work, block, sample, tile->memory + offset_B + sample * TP_PLANE_B);
        any_passed |= passed[sample];
    }

    if (walk->is_recorded)
        tp_record_block(
            tile->context.base.recorder,
            &(struct tp_recorded_block){first.triangle, first.place, walk->sample_count, covered, passed});
    if (walk->is_counted)
        count_block(walk, work, passed, any_passed);
    if (walk->path == TP_PATH_DEFERRED)
        tile->tagged_lanes[number] |= (uint16_t)any_passed;
    else if (walk->path == TP_PATH_ORDERED)
        tile->queued_count +=
            tp_append_quads(tile->queue + tile->queued_count, first, passed, walk->sample_count);
}

TP_INLINE void test_blocks(struct walk walk, struct work *work, uint32_t count)
{
    /* A copy of its own tells the compiler that stores to the tile leave the tests alone. */
    const struct tp_sample_tests tests = *walk.tests;
    walk.tests = &tests;
    uint64_t cells = 0;
    for (const struct covered_block *block = work->blocks; block < work->blocks + count; block++) {
        cells |= UINT64_C(1) << tp_coarse_cell(block->column, block->row);
        test_block(&walk, work, block);
    }

    struct tp_tile *tile = walk.tile;
    if (walk.has_coarse_depth) {
        tile->coarse_depth.stale_cells |= cells;
        tile->coarse_depth.blocks_tested += count;
    }
    if (walk.path == TP_PATH_ORDERED && tile->queued_count >= TP_BATCH_QUADS)
        tp_shade_queue(tile, false);
}

TP_INLINE void draw_triangles(struct walk walk, struct work *work, uint32_t triangles)
{
    while (triangles != 0) {
        uint32_t count = 0;
        for (; triangles != 0 && count < TP_MAX_UNTESTED_BLOCKS; triangles &= triangles - 1)
            count = cover_triangle(&walk, work, (size_t)__builtin_ctz(triangles), count);
        test_blocks(walk, work, count);
    }
}

/* The walk with the common cases made constant, so that each gets a loop of its own. */
TP_INLINE struct walk quick_walk(struct walk walk, enum tp_fragment_path path, uint32_t sample_count)
{
    walk.path = path;
    walk.sample_count = sample_count;
    walk.is_quick = true;
    walk.is_counted = false;
    walk.is_recorded = false;
    return walk;
}

static __attribute__((noinline)) void draw_specialized(const struct walk *walk, struct work *work,
                                                       uint32_t triangles)
{
    const bool is_quick = walk->is_quick && !walk->is_counted && !walk->is_recorded;
    if (is_quick && walk->sample_count == 1 && walk->path == TP_PATH_DEFERRED)
        draw_triangles(quick_walk(*walk, TP_PATH_DEFERRED, 1), work, triangles);
    else if (is_quick && walk->sample_count == 1 && walk->path == TP_PATH_UNSHADED)
        draw_triangles(quick_walk(*walk, TP_PATH_UNSHADED, 1), work, triangles);
    else if (is_quick && walk->sample_count == 1)
        draw_triangles(quick_walk(*walk, TP_PATH_ORDERED, 1), work, triangles);
    else if (is_quick && walk->sample_count == 4 && walk->path == TP_PATH_DEFERRED)
        draw_triangles(quick_walk(*walk, TP_PATH_DEFERRED, 4), work, triangles);
    else
        draw_triangles(*walk, work, triangles);
}

static void set_scissor(struct tp_tile *tile, struct tp_box bounds_px)
{
    if (memcmp(&bounds_px, &tile->scissor_px, sizeof(bounds_px)) == 0)
        return;
    tile->scissor_px = bounds_px;
    for (int32_t index = 0; index < TP_MAX_BLOCKS_ACROSS; index++) {
        const int32_t start_px = index * TP_BLOCK_PX;
        tile->column_lanes[index] =
            (uint16_t)tp_column_lanes(bounds_px.x0 - start_px, bounds_px.x1 - start_px);
        tile->row_lanes[index] = (uint16_t)tp_row_lanes(bounds_px.y0 - start_px, bounds_px.y1 - start_px);
    }
}

/* Draws work->run: up to a vector of triangles, which share a viewport. */
static void draw_vector(const struct walk *walk, struct work *work)
{
    struct tp_tile *tile = walk->tile;
    const struct tp_chunk *chunk = work->run.chunk;
    const uint32_t viewport = chunk->triangles[work->run.entries[0]].flags & TP_TRIANGLE_VIEWPORT_MASK;
    const struct tp_box bounds_px =
        tp_box_in_tile(tile, chunk->draw->prepared->geometry.views[viewport].bounds_px);
    set_scissor(tile, bounds_px);

    uint32_t triangles = tp_set_up(&work->setups, tile, &work->run, bounds_px);
    if (walk->has_coarse_depth) {
        tp_refresh_coarse_depth(tile, walk->sample_count);
        triangles &= ~tp_hidden_triangles(&tile->coarse_depth, &work->setups);
    }
    if (triangles != 0)
        draw_specialized(walk, work, triangles);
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
        .tests = &state->early_tests,
        .path = state->path,
        .sample_count = state->sample_count,
        .is_quick = state->early_tests.is_quick,
        .is_counted = draw->draw.statistics && !tile->draws_apron && !state->key.tests_late,
        .is_recorded = tile->context.base.recorder != NULL,
        .has_coarse_depth = tp_begin_coarse_depth(tile, state),
    };
    struct work work; /* Too large to clear for each run. */
    work.first_tag = first_tag;
    work.samples_passed = 0;
    work.fragments_passed = 0;

    const uint32_t step = draw->prepared->geometry.writes_viewport ? 1 : TP_VECTOR_LANES;
    for (uint32_t first = 0; first < run->count; first += step) {
        work.run = (struct tp_run){run->chunk, run->entries + first, TP_MIN(run->count - first, step)};
        draw_vector(&walk, &work);
    }

    if (walk.is_counted) {
        draw->draw.statistics->samples_passed += work.samples_passed;
        /* A query counts what passed the tests, so its result does not depend on what is drawn later. */
        if (state->path != TP_PATH_ORDERED && draw->draw.state->shaders[TP_STAGE_FRAGMENT])
            draw->draw.statistics->fragment_invocations += work.fragments_passed;
    }
}

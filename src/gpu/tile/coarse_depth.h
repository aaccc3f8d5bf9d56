/*
 * Coarse depth: the farthest depth in each 8x8 pixels of the tile. While draws move depth only nearer, an old
 * value is still a safe bound, so it is brought up to date only when enough work has gone by to pay for that.
 */
#pragma once

#include "gpu/tile/setup.h"

TP_INLINE uint32_t tp_coarse_cell(uint32_t column, uint32_t row)
{
    return row / 2 * TP_COARSE_CELLS_ACROSS + column / 2;
}

TP_INLINE bool tp_orders_like(const struct tp_coarse_depth *coarse, const struct tp_sample_tests *tests)
{
    return coarse->is_valid && tests->is_inequality && coarse->depth_offset_B == tests->depth_offset_B &&
           coarse->flip == tests->flip;
}

/* Returns whether coarse depth may reject the draw's fragments. */
TP_INLINE bool tp_begin_coarse_depth(struct tp_tile *tile, const struct tp_fragment_state *state)
{
    struct tp_coarse_depth *coarse = &tile->coarse_depth;
    const struct tp_sample_tests *writing = state->key.tests_late ? &state->late_tests : &state->early_tests;
    if (writing->state.depth_write && !tp_orders_like(coarse, writing))
        coarse->is_valid = false;

    /* Fragments that fail still count in a trace, and in stencil. */
    const struct tp_sample_tests *tests = &state->early_tests;
    const bool has_whole_cells = tile->sweep->grid->height_shift > TP_BLOCK_SHIFT;
    if (!tests->state.depth_test || !tests->is_inequality || tests->stencil_write ||
        tile->context.base.recorder || !has_whole_cells)
        return false;
    if (tp_orders_like(coarse, tests))
        return true;

    *coarse = (struct tp_coarse_depth){
        .is_valid = true, .depth_offset_B = tests->depth_offset_B, .flip = tests->flip};
    for (size_t cell = 0; cell < TP_COUNT_OF(coarse->farthest); cell++)
        coarse->farthest[cell] = INT32_MAX;
    return true;
}

TP_INLINE int32_t tp_farthest_in_cell(const struct tp_tile *tile, uint32_t cell, uint32_t sample_count)
{
    const struct tp_coarse_depth *coarse = &tile->coarse_depth;
    tp_ints farthest = tp_splat(INT32_MIN);
#pragma GCC unroll 4
    for (uint32_t block = 0; block < 4; block++) {
        const uint32_t number = tp_block_number(tile, cell % TP_COARSE_CELLS_ACROSS * 2 + block % 2,
                                                cell / TP_COARSE_CELLS_ACROSS * 2 + block / 2);
        const tp_ints *depths =
            (const tp_ints *)(tile->memory + (size_t)number * tile->block_size_B + coarse->depth_offset_B);
        for (size_t index = 0; index < (size_t)sample_count * TP_PARTS; index++)
            farthest = tp_max(farthest, depths[index] ^ coarse->flip);
    }
    return tp_max_of_lanes(farthest);
}

TP_INLINE void tp_refresh_coarse_depth(struct tp_tile *tile, uint32_t sample_count)
{
    /* A cell costs about as much as testing one block. */
    enum {
        BLOCKS_PER_CELL = 6
    };
    struct tp_coarse_depth *coarse = &tile->coarse_depth;
    if (coarse->blocks_tested < BLOCKS_PER_CELL * (uint32_t)__builtin_popcountll(coarse->stale_cells))
        return;
    TP_FOR_EACH_BIT (cell, coarse->stale_cells)
        coarse->farthest[cell] = tp_farthest_in_cell(tile, (uint32_t)cell, sample_count);
    coarse->stale_cells = 0;
    coarse->blocks_tested = 0;
}

/* A bit for each triangle that lies within two cells each way, and behind all of them. */
TP_INLINE uint32_t tp_hidden_triangles(const struct tp_coarse_depth *coarse, const struct tp_setups *setups)
{
    const tp_ints last = tp_splat(TP_COARSE_CELLS_ACROSS - 1);
    const tp_ints left = (setups->blocks.x0 >> 1) & last;
    const tp_ints right = (setups->blocks.x1 >> 1) & last;
    const tp_ints top = (setups->blocks.y0 >> 1) & last;
    const tp_ints bottom = (setups->blocks.y1 >> 1) & last;
    tp_ints farthest = tp_splat(INT32_MIN);
#pragma GCC unroll 4
    for (uint32_t corner = 0; corner < 4; corner++) {
        const tp_ints cells =
            (corner / 2 == 0 ? top : bottom) * TP_COARSE_CELLS_ACROSS + (corner % 2 == 0 ? left : right);
        farthest = tp_max(farthest, tp_look_up(coarse->farthest, cells));
    }
    const tp_mask is_small = tp_less(tp_max(right - left, bottom - top), tp_splat(2));
    return tp_mask_bits(is_small & ~tp_less(setups->nearest, farthest));
}

#include "gpu/tile/direct.h"

#include "gpu/draw_code.h"
#include "gpu/kernels.h"

/* About one 1080p screen. The direct path saves some 100 cycles a block, and compiling takes tens of
 * millions. */
#define BLOCKS_THAT_REPAY 120000U

static bool suits_direct_path(const struct tp_fragment_state *state)
{
    return state->sample_count == 1 && !state->shader->uses_tile_attachments;
}

void tp_choose_direct_code(struct tp_direct_table *table, const struct tp_settings *settings,
                           const struct tp_prepared_draw *previous, struct tp_prepared_draw *draw)
{
    const struct tp_fragment_state *state = &draw->prepared->fragment;
    if (!draw->fragment_code || !suits_direct_path(state))
        return;
    if (tp_keeps_code(previous, draw, TP_STAGE_FRAGMENT)) {
        draw->direct_code = previous->direct_code;
        draw->whole_block_count = previous->whole_block_count;
        return;
    }

    const size_t index = (uintptr_t)draw->fragment_code % TP_COUNT_OF(table->entries);
    if (table->entries[index].code != draw->fragment_code) {
        table->entries[index].code = draw->fragment_code;
        table->entries[index].block_count = 0;
    }
    if (table->entries[index].block_count < BLOCKS_THAT_REPAY && !tp_debugging(settings, TP_DEBUG_DIRECT)) {
        draw->whole_block_count = &table->entries[index].block_count;
        return;
    }
    struct tp_fragment_key key = state->key;
    key.has_whole_blocks = true;
    draw->direct_code = tp_find_fragment_code(&draw->draw, &key, TP_RECORDING_OFF);
}

/* A block's quads are listed together and in order, so the first and the last say whether all four are there.
 */
TP_INLINE bool is_whole_block(const struct tp_quad quads[TP_BATCH_QUADS])
{
    const uint32_t coverage = quads[0].coverage & quads[1].coverage & quads[2].coverage & quads[3].coverage;
    const uint32_t is_first_quad = quads[0].place % TP_BATCH_QUADS == 0;
    const uint32_t ends_block = quads[3].place == quads[0].place + TP_NEXT_QUAD_ACROSS + TP_NEXT_QUAD_DOWN;
    return (coverage == 15) & is_first_quad & ends_block & (quads[0].triangle == quads[3].triangle);
}

/* An estimate is enough, so only every fourth batch is looked at, and it need not start a block. */
static void count_whole_blocks(const struct tp_prepared_draw *draw, const struct tp_quad *quads,
                               uint32_t count)
{
    enum {
        STEP = 4
    };
    uint32_t whole_count = 0;
    for (uint32_t first = 0; first + 2 * TP_BATCH_QUADS <= count; first += STEP * TP_BATCH_QUADS)
        whole_count +=
            (quads[first].triangle == quads[first + 7].triangle) & (quads[first + 3].coverage == 15);
    if (whole_count > 0 &&
        atomic_load_explicit(draw->whole_block_count, memory_order_relaxed) < BLOCKS_THAT_REPAY)
        atomic_fetch_add_explicit(draw->whole_block_count, STEP * whole_count, memory_order_relaxed);
}

uint32_t tp_shade_whole_blocks(struct tp_tile *tile, const struct tp_prepared_draw *draw,
                               struct tp_quad *quads, uint32_t count)
{
    struct tp_fragment_context *context = &tile->context;
    if (draw->whole_block_count)
        count_whole_blocks(draw, quads, count);
    if (!draw->direct_code || context->base.recorder)
        return count;

    /* A block may overtake the quads that are kept only if none of them lies in it. */
    uint32_t kept_columns[TP_MAX_BLOCKS_ACROSS] = {0};
    uint32_t kept_count = 0;
    for (uint32_t index = 0; index < count;) {
        const uint32_t column_bit = 1U << (tp_quad_x_px(&quads[index]) / TP_BLOCK_PX);
        uint32_t *kept_in_row = &kept_columns[tp_quad_y_px(&quads[index]) / TP_BLOCK_PX];
        if (count - index < TP_BATCH_QUADS || !is_whole_block(&quads[index]) || (*kept_in_row & column_bit)) {
            *kept_in_row |= column_bit;
            quads[kept_count++] = quads[index++];
            continue;
        }
        context->quads = &quads[index];
        if (context->state->needs_depth)
            tile->kernels->interpolate_depth(context);
        tp_run_code(draw->direct_code, &context->base);
        index += TP_BATCH_QUADS;
    }
    tile->counters.fragments_shaded += (uint64_t)(count - kept_count) * 4;
    return kept_count;
}

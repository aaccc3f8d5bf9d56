/* The range of a loaded depth attachment in each block, which GPUs carry from the pass that drew it. */
#include "gpu/record/state.h"

#include <math.h>
#include <string.h>

/* Texels order as their bits do, but for negative floats. */
struct bit_range {
    uint32_t least;
    uint32_t most;
};

TP_INLINE void widen_by_row(struct bit_range *range, const uint8_t *texels, uint32_t count, size_t texel_B,
                            uint32_t mask)
{
    for (uint32_t index = 0; index < count; index++) {
        uint32_t bits = 0;
        memcpy(&bits, texels + index * texel_B, texel_B);
        range->least = TP_MIN(range->least, bits & mask);
        range->most = TP_MAX(range->most, bits & mask);
    }
}

static float depth_of(const struct tp_format *format, uint32_t bits)
{
    VkClearColorValue value;
    tp_format_unpack(format, (const uint8_t *)&bits, &value);
    return value.float32[0];
}

static struct tp_trace_depth_range range_of_block(const struct tp_surface *surface, const uint8_t *layer,
                                                  uint32_t x, uint32_t y)
{
    const struct tp_format *format = surface->format;
    const uint32_t mask = UINT32_MAX >> (32 - format->channels[0].size_bits);
    const uint32_t width_px = TP_MIN(surface->width_px - x, TP_DEPTH_BLOCK_PX);
    struct bit_range range = {UINT32_MAX, 0};
    for (uint32_t sample = 0; sample < surface->sample_count; sample++) {
        for (size_t row = y; row < TP_MIN(y + TP_DEPTH_BLOCK_PX, surface->height_px); row++) {
            const uint8_t *texels = layer + sample * surface->sample_pitch_B + row * surface->row_pitch_B +
                                    (size_t)x * format->block_size_B;
            if (format->block_size_B == sizeof(uint16_t))
                widen_by_row(&range, texels, width_px, sizeof(uint16_t), mask);
            else
                widen_by_row(&range, texels, width_px, sizeof(uint32_t), mask);
        }
    }
    if (range.most > INT32_MAX)
        return (struct tp_trace_depth_range){-INFINITY, INFINITY};
    return (struct tp_trace_depth_range){depth_of(format, range.least), depth_of(format, range.most)};
}

const struct tp_trace_loaded_depth *tp_record_loaded_depth(struct tp_recording_pass *pass,
                                                           const struct tp_surface *surface)
{
    const struct tp_trace_render *render = &pass->trace.render;
    const struct tp_trace_box area_px = render->area_px;
    const struct tp_trace_loaded_depth size = {
        .columns = TP_MIN(area_px.x1, surface->width_px - 1) / TP_DEPTH_BLOCK_PX + 1,
        .rows = TP_MIN(area_px.y1, surface->height_px - 1) / TP_DEPTH_BLOCK_PX + 1,
        .layer_count = TP_MIN(render->layer_count, surface->layer_count),
    };
    const size_t count = (size_t)size.columns * size.rows * size.layer_count;
    struct tp_trace_loaded_depth *loaded =
        tp_store_zeroed(&pass->cursor, sizeof(*loaded) + count * sizeof(loaded->ranges[0]));
    if (!loaded)
        return NULL;
    *loaded = size;
    /* No quad asks about the blocks before the render area. */
    for (size_t layer = 0; layer < size.layer_count; layer++) {
        for (uint32_t row = area_px.y0 / TP_DEPTH_BLOCK_PX; row < size.rows; row++) {
            for (uint32_t column = area_px.x0 / TP_DEPTH_BLOCK_PX; column < size.columns; column++)
                loaded->ranges[(layer * size.rows + row) * size.columns + column] =
                    range_of_block(surface, surface->data + layer * surface->layer_pitch_B,
                                   column * TP_DEPTH_BLOCK_PX, row * TP_DEPTH_BLOCK_PX);
        }
    }
    return loaded;
}

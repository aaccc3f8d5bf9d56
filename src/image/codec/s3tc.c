/* BC1 to BC5 (S3TC and RGTC): two endpoints a block. Their real-valued blends are rounded to the nearest
 * byte. */
#include "image/codec/blocks.h"

#include <string.h>

#define ALPHA 3

static uint64_t load_half_block(const uint8_t *bytes)
{
    uint64_t bits;
    memcpy(&bits, bytes, sizeof(bits));
    return bits;
}

static int divide_to_nearest(int dividend, int divisor)
{
    return (dividend + (dividend < 0 ? -divisor / 2 : divisor / 2)) / divisor;
}

/* A weighted mean of two RGB565 colours. */
static void blend_colors(uint32_t first, int first_weight, uint32_t second, int second_weight,
                         uint8_t color[4])
{
    static const int shifts[3] = {11, 5, 0};
    static const int limits[3] = {31, 63, 31};
    for (int channel = 0; channel < 3; channel++) {
        int sum = (first_weight * ((int)(first >> shifts[channel]) & limits[channel])) +
                  (second_weight * ((int)(second >> shifts[channel]) & limits[channel]));
        color[channel] =
            (uint8_t)divide_to_nearest(sum * UINT8_MAX, (first_weight + second_weight) * limits[channel]);
    }
    color[ALPHA] = UINT8_MAX;
}

enum black {
    BLACK_NEVER, /* BC2 and BC3 always blend four colours. */
    BLACK_OPAQUE,
    BLACK_TRANSPARENT,
};

static void decode_colors(uint64_t bits, enum black black, union tp_block_texels *texels)
{
    uint32_t first = bits & UINT16_MAX;
    uint32_t second = (bits >> 16) & UINT16_MAX;
    uint8_t palette[4][4] = {0};
    blend_colors(first, 1, second, 0, palette[0]);
    blend_colors(first, 0, second, 1, palette[1]);
    if (first > second || black == BLACK_NEVER) {
        blend_colors(first, 2, second, 1, palette[2]);
        blend_colors(first, 1, second, 2, palette[3]);
    } else {
        blend_colors(first, 1, second, 1, palette[2]);
        palette[3][ALPHA] = black == BLACK_OPAQUE ? UINT8_MAX : 0;
    }
    for (int texel = 0; texel < TP_BLOCK_TEXELS; texel++)
        memcpy(texels->rgba[texel], palette[(bits >> (32 + (2 * texel))) & 3], sizeof(palette[0]));
}

/* One channel of BC4 or BC5, or the alpha of BC3. */
static void decode_ramp(uint64_t bits, bool is_signed, uint8_t *values, size_t pitch_B)
{
    int low = is_signed ? -INT8_MAX : 0;
    int high = is_signed ? INT8_MAX : UINT8_MAX;
    int first = is_signed ? (int8_t)bits : (uint8_t)bits;
    int second = is_signed ? (int8_t)(bits >> 8) : (uint8_t)(bits >> 8);
    int step_count = first > second ? 7 : 5;

    int ramp[8] = {TP_MAX(first, low), TP_MAX(second, low), [6] = low, [7] = high};
    for (int step = 1; step < step_count; step++)
        ramp[step + 1] = divide_to_nearest(((step_count - step) * ramp[0]) + (step * ramp[1]), step_count);
    for (size_t texel = 0; texel < TP_BLOCK_TEXELS; texel++)
        values[texel * pitch_B] = (uint8_t)ramp[(bits >> (16 + (3 * texel))) & 7];
}

void tp_decode_bc1(const uint8_t *block, bool has_alpha, union tp_block_texels *texels)
{
    decode_colors(load_half_block(block), has_alpha ? BLACK_TRANSPARENT : BLACK_OPAQUE, texels);
}

void tp_decode_bc2(const uint8_t *block, union tp_block_texels *texels)
{
    decode_colors(load_half_block(block + TP_HALF_BLOCK_B), BLACK_NEVER, texels);
    uint64_t alphas = load_half_block(block);
    for (int texel = 0; texel < TP_BLOCK_TEXELS; texel++)
        texels->rgba[texel][ALPHA] = tp_widen_to_byte((alphas >> (4 * texel)) & 15, 4);
}

void tp_decode_bc3(const uint8_t *block, union tp_block_texels *texels)
{
    decode_colors(load_half_block(block + TP_HALF_BLOCK_B), BLACK_NEVER, texels);
    decode_ramp(load_half_block(block), false, &texels->bytes[ALPHA], sizeof(texels->rgba[0]));
}

void tp_decode_rgtc(const uint8_t *block, size_t channel_count, bool is_signed, union tp_block_texels *texels)
{
    for (size_t channel = 0; channel < channel_count; channel++)
        decode_ramp(load_half_block(block + (channel * TP_HALF_BLOCK_B)), is_signed, &texels->bytes[channel],
                    channel_count);
}

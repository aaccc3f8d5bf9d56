/* BC7: 8-bit colours between the endpoints of one to three subsets. */
#include "image/codec/bptc.h"

#define MAX_ENDPOINTS 6
#define ALPHA 3

struct mode {
    uint8_t subset_count;
    uint8_t partition_bits;
    uint8_t rotation_bits;
    uint8_t selection_bits;
    uint8_t color_bits;
    uint8_t alpha_bits;
    uint8_t endpoints_per_low_bit; /* How many endpoints share each "P-bit"; 0 without any. */
    uint8_t index_bits;
    uint8_t second_index_bits;
};

static const struct mode modes[8] = {
    {3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0},
};

static uint32_t channel_bits(const struct mode *mode, int channel)
{
    return channel == ALPHA ? mode->alpha_bits : mode->color_bits;
}

static void read_endpoints(tp_bptc_stream *stream, const struct mode *mode,
                           uint8_t endpoints[MAX_ENDPOINTS][4])
{
    int endpoint_count = TP_MIN(2 * mode->subset_count, MAX_ENDPOINTS);
    for (int channel = 0; channel < 4; channel++)
        for (int endpoint = 0; endpoint < endpoint_count; endpoint++)
            endpoints[endpoint][channel] = (uint8_t)tp_bptc_read(stream, channel_bits(mode, channel));

    uint32_t extra_bits = mode->endpoints_per_low_bit != 0;
    uint32_t low_bit = 0;
    for (int endpoint = 0; endpoint < endpoint_count; endpoint++) {
        if (mode->endpoints_per_low_bit != 0 && endpoint % mode->endpoints_per_low_bit == 0)
            low_bit = tp_bptc_read(stream, 1);
        for (int channel = 0; channel < 4; channel++) {
            uint32_t size_bits = channel_bits(mode, channel);
            uint32_t value = ((uint32_t)endpoints[endpoint][channel] << extra_bits) | low_bit;
            endpoints[endpoint][channel] =
                size_bits == 0 ? UINT8_MAX : tp_widen_to_byte(value, size_bits + extra_bits);
        }
    }
}

void tp_decode_bc7(const uint8_t *block, union tp_block_texels *texels)
{
    /* The mode is the number of zeros before the first one. Eight is reserved. */
    if (block[0] == 0) {
        memset(texels->rgba, 0, sizeof(texels->rgba));
        return;
    }
    uint32_t mode_number = (uint32_t)__builtin_ctz(block[0]);
    const struct mode *mode = &modes[mode_number];
    tp_bptc_stream stream = tp_bptc_open(block) >> (mode_number + 1);
    const struct tp_bptc_partition *partition =
        tp_bptc_partition(mode->subset_count, tp_bptc_read(&stream, mode->partition_bits));
    uint32_t rotation = tp_bptc_read(&stream, mode->rotation_bits);
    uint32_t color_set = tp_bptc_read(&stream, mode->selection_bits);
    uint32_t alpha_set = mode->second_index_bits != 0 ? 1 - color_set : 0;

    uint8_t endpoints[MAX_ENDPOINTS][4] = {0};
    uint8_t weights[2][TP_BLOCK_TEXELS] = {0};
    read_endpoints(&stream, mode, endpoints);
    tp_bptc_read_weights(&stream, partition, mode->index_bits, weights[0]);
    if (mode->second_index_bits != 0)
        tp_bptc_read_weights(&stream, partition, mode->second_index_bits, weights[1]);

    /* Rotation swaps alpha with one of the colours. */
    uint32_t places[4] = {0, 1, 2, ALPHA};
    if (rotation != 0) {
        places[rotation - 1] = ALPHA;
        places[ALPHA] = rotation - 1;
    }
    for (int texel = 0; texel < TP_BLOCK_TEXELS; texel++) {
        int first = tp_bptc_first_endpoint(partition, texel);
        for (int channel = 0; channel < 4; channel++) {
            int32_t weight = weights[channel == ALPHA ? alpha_set : color_set][texel];
            texels->rgba[texel][places[channel]] = (uint8_t)tp_bptc_interpolate(
                endpoints[first][channel], endpoints[first + 1][channel], weight);
        }
    }
}

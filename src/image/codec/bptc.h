/* What BC6H and BC7 share: a stream of bits, partitions into subsets, and weights between endpoints. */
#pragma once

#include "image/codec/blocks.h"

#include <string.h>

/* The bits of a block that are still to be read, lowest first. */
typedef unsigned __int128 tp_bptc_stream;

static inline tp_bptc_stream tp_bptc_open(const uint8_t *block)
{
    tp_bptc_stream stream;
    memcpy(&stream, block, sizeof(stream));
    return stream;
}

/* Up to 16 bits. */
static inline uint32_t tp_bptc_read(tp_bptc_stream *stream, uint32_t size_bits)
{
    uint32_t value = (uint32_t)*stream & ((1u << size_bits) - 1);
    *stream >>= size_bits;
    return value;
}

struct tp_bptc_partition {
    char subsets[TP_BLOCK_TEXELS + 1]; /* A digit for each texel. */
    uint8_t anchors[2];                /* The texels, besides texel 0, whose indices are a bit shorter. */
};

/* For one to three subsets, and a number below 64. */
const struct tp_bptc_partition *tp_bptc_partition(uint32_t subset_count, uint32_t number);

/* The first of the two endpoints that a texel lies between. */
static inline int tp_bptc_first_endpoint(const struct tp_bptc_partition *partition, int texel)
{
    return 2 * (partition->subsets[texel] - '0');
}

/* Reads every texel's index, and gives the weight that it stands for. */
void tp_bptc_read_weights(tp_bptc_stream *stream, const struct tp_bptc_partition *partition,
                          uint32_t index_bits, uint8_t weights[TP_BLOCK_TEXELS]);

static inline int32_t tp_bptc_interpolate(int32_t first, int32_t second, int32_t weight)
{
    return (((64 - weight) * first) + (weight * second) + 32) >> 6;
}

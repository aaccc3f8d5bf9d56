/* The arguments of indirect draws, as programs lay them out in buffers. */
#pragma once

#include "gpu/pass.h"

#include <string.h>

struct tp_indirect_draws {
    const uint8_t *arguments;
    const uint8_t *count; /* May be NULL. */
    uint32_t max_count;
    uint32_t stride_B;
};

static inline uint32_t tp_read_word(const uint8_t *address)
{
    uint32_t word;
    memcpy(&word, address, sizeof(word));
    return word;
}

static inline uint32_t tp_indirect_draw_count(const struct tp_indirect_draws *draws)
{
    return draws->count ? TP_MIN(tp_read_word(draws->count), draws->max_count) : draws->max_count;
}

/* Reads those that the draw's index chooses. */
static inline void tp_read_indirect_draw(const struct tp_indirect_draws *draws, struct tp_draw *draw)
{
    const uint8_t *source = draws->arguments + (size_t)draw->draw_index * draws->stride_B;
    if (draw->index_size_B) {
        VkDrawIndexedIndirectCommand arguments;
        memcpy(&arguments, source, sizeof(arguments));
        draw->first = arguments.firstIndex;
        draw->count = arguments.indexCount;
        draw->vertex_offset = arguments.vertexOffset;
        draw->first_instance = arguments.firstInstance;
        draw->instance_count = arguments.instanceCount;
    } else {
        VkDrawIndirectCommand arguments;
        memcpy(&arguments, source, sizeof(arguments));
        draw->first = arguments.firstVertex;
        draw->count = arguments.vertexCount;
        draw->first_instance = arguments.firstInstance;
        draw->instance_count = arguments.instanceCount;
    }
}

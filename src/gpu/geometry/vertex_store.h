/* Shaded vertices as a shader writes them: batches of sixteen, each a run of rows with one value per vertex.
 */
#pragma once

#include "gpu/varyings.h"

enum tp_vertex_row {
    TP_ROW_POSITION, /* Four. */
    TP_ROW_POINT_SIZE = TP_ROW_POSITION + 4,
    TP_ROW_LAYER,
    TP_ROW_VIEWPORT,
    TP_ROW_PRIMITIVE_ID,
    TP_ROW_CLIP_DISTANCES,
    TP_ROW_CULL_DISTANCES = TP_ROW_CLIP_DISTANCES + TP_MAX_CLIP_DISTANCES,
    TP_ROW_VARYINGS = TP_ROW_CULL_DISTANCES + TP_MAX_CLIP_DISTANCES,
    /* With room to read varyings four rows at a time. */
    TP_MAX_VERTEX_ROWS = TP_ROW_VARYINGS + TP_MAX_VARYINGS + 3,
};

#define TP_ROW_B (TP_LANES * sizeof(float))

union tp_word {
    float number;
    uint32_t bits;
};

struct tp_vertex_store {
    union tp_word *words; /* Aligned to a row. */
    uint32_t row_count;
    uint32_t count; /* Of vertices; each has a slot. */
};

static inline union tp_word *tp_vertex_word(const struct tp_vertex_store *store, uint32_t slot, uint32_t row)
{
    return &store->words[((size_t)slot / TP_LANES * store->row_count + row) * TP_LANES + slot % TP_LANES];
}

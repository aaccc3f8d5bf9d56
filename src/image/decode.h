/* Keeps the decoded copy of a compressed image in step with its blocks. */
#pragma once

#include "image/image.h"

/* A rectangle of blocks in one layer or depth slice of one level. */
struct tp_block_range {
    const struct tp_image *image;
    uint32_t level;
    uint32_t layer;
    uint32_t first_column;
    uint32_t first_row;
    uint32_t column_count;
    uint32_t row_count;
};

/* Returns false when memory runs out. Threads may decode ranges that do not overlap at the same time. */
bool tp_image_decode(const struct tp_block_range *range);

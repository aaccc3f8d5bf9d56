/* Lossless framebuffer compression: which images have it, and how large their blocks are. */
#pragma once

#include "model/memory/summary.h"
#include "model/profile/keys.h"

bool tp_compresses(const struct tp_profile *profile, const struct tp_trace_resource *resource);

/* With its header, the size of the block that holds texel (x, y) of the summarized cell. */
uint32_t tp_compressed_block_B(const struct tp_profile *profile, const struct tp_summary *summary,
                               uint32_t texel_B, uint32_t x, uint32_t y);

/* Decoders of 4x4 blocks, after the Khronos Data Format Specification. Any bits are a valid block. */
#pragma once

#include "util/macros.h"

#define TP_BLOCK_SIZE_PX 4
#define TP_BLOCK_TEXELS 16
/* The 16-byte blocks of BC2, BC3, BC5 and EAC are two of these. */
#define TP_HALF_BLOCK_B 8

/* Row by row, in the format that the block decodes to. */
union tp_block_texels {
    uint8_t rgba[TP_BLOCK_TEXELS][4];
    uint8_t bytes[TP_BLOCK_TEXELS * 8];
    uint16_t words[TP_BLOCK_TEXELS * 4];
};

void tp_decode_bc1(const uint8_t *block, bool has_alpha, union tp_block_texels *texels);
void tp_decode_bc2(const uint8_t *block, union tp_block_texels *texels);
void tp_decode_bc3(const uint8_t *block, union tp_block_texels *texels);
/* BC4 has one channel and BC5 two; each becomes a byte. */
void tp_decode_rgtc(const uint8_t *block, size_t channel_count, bool is_signed,
                    union tp_block_texels *texels);
/* To four halves a texel. */
void tp_decode_bc6h(const uint8_t *block, bool is_signed, union tp_block_texels *texels);
void tp_decode_bc7(const uint8_t *block, union tp_block_texels *texels);

void tp_decode_etc2(const uint8_t *block, bool has_punchthrough, union tp_block_texels *texels);
void tp_decode_etc2_eac(const uint8_t *block, union tp_block_texels *texels);
/* Each channel becomes a word. */
void tp_decode_eac11(const uint8_t *block, size_t channel_count, bool is_signed,
                     union tp_block_texels *texels);

/* Scales 4 to 8 bits up to 8 by repeating the top ones. */
static inline uint8_t tp_widen_to_byte(uint32_t value, uint32_t size_bits)
{
    return (uint8_t)((value << (8 - size_bits)) | (value >> ((2 * size_bits) - 8)));
}

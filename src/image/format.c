/* The format table. */
#include "image/format.h"

#include <stdlib.h>

/* clang-format off */
#define CHANNEL(type, offset, size) {TP_CHANNEL_##type, offset, size}
#define ABSENT {TP_CHANNEL_NONE, 0, 0}
/* The alpha of an sRGB format is linear. */
#define ALPHA(type, offset, size) \
    {TP_CHANNEL_##type == TP_CHANNEL_SRGB ? TP_CHANNEL_UNORM : TP_CHANNEL_##type, offset, size}

#define R(type, size)    {CHANNEL(type, 0, size)}
#define RG(type, size)   {CHANNEL(type, 0, size), CHANNEL(type, size, size)}
#define RGB(type, size)  {CHANNEL(type, 0, size), CHANNEL(type, size, size), CHANNEL(type, 2 * (size), size)}
#define BGR(type, size)  {CHANNEL(type, 2 * (size), size), CHANNEL(type, size, size), CHANNEL(type, 0, size)}
#define AT(type, size, r, g, b, a, alpha_size) \
    {CHANNEL(type, r, size), CHANNEL(type, g, size), CHANNEL(type, b, size), ALPHA(type, a, alpha_size)}
#define RGBA(type, size)   AT(type, size, 0, size, 2 * (size), 3 * (size), size)
#define BGRA(type, size)   AT(type, size, 2 * (size), size, 0, 3 * (size), size)
#define A2_RGB(type, size) AT(type, size, 20, 10, 0, 30, 2)
#define A2_BGR(type, size) AT(type, size, 0, 10, 20, 30, 2)
/* Ten or twelve bits at the top of a 16-bit word. */
#define TOP(word, size) CHANNEL(UNORM, (16 * ((word) + 1)) - (size), size)

#define BLOCK(format, size_B, width_px, height_px) \
    .id = VK_FORMAT_##format, .name = #format, .block_size_B = (size_B), \
    .block_width_px = (width_px), .block_height_px = (height_px)
#define ONE_PLANE(format, aspect) \
    .aspects = VK_IMAGE_ASPECT_##aspect##_BIT, .plane_count = 1, .planes = {VK_FORMAT_##format}

#define PLAIN(format, aspect, size_B, ...) \
    {BLOCK(format, size_B, 1, 1), ONE_PLANE(format, aspect), .channels = __VA_ARGS__}
#define COLOR(format, size_B, ...) PLAIN(format, COLOR, size_B, __VA_ARGS__)

/* Families of one layout, in the order of their numbers. */
#define INTEGERS(stem, suffix, size_B, layout, bits) \
    COLOR(stem##_UINT##suffix, size_B, layout(UINT, bits)), \
    COLOR(stem##_SINT##suffix, size_B, layout(SINT, bits))
#define FIXED_POINT(stem, suffix, size_B, layout, bits) \
    COLOR(stem##_UNORM##suffix, size_B, layout(UNORM, bits)), \
    COLOR(stem##_SNORM##suffix, size_B, layout(SNORM, bits)), \
    COLOR(stem##_USCALED##suffix, size_B, layout(USCALED, bits)), \
    COLOR(stem##_SSCALED##suffix, size_B, layout(SSCALED, bits)), \
    INTEGERS(stem, suffix, size_B, layout, bits)
#define FAMILY_8(stem, suffix, size_B, layout) \
    FIXED_POINT(stem, suffix, size_B, layout, 8), COLOR(stem##_SRGB##suffix, size_B, layout(SRGB, 8))
#define FAMILY_16(stem, size_B, layout) \
    FIXED_POINT(stem, , size_B, layout, 16), COLOR(stem##_SFLOAT, size_B, layout(SFLOAT, 16))
#define FAMILY_WIDE(stem, size_B, layout, bits) \
    INTEGERS(stem, , size_B, layout, bits), COLOR(stem##_SFLOAT, size_B, layout(SFLOAT, bits))

#define DEPTH_STENCIL(format, size_B, depth_format, type, bits) \
    {BLOCK(format, size_B, 1, 1), .aspects = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT, \
     .channels = {CHANNEL(type, 0, bits), CHANNEL(UINT, 0, 8)}, \
     .plane_count = 2, .planes = {VK_FORMAT_##depth_format, VK_FORMAT_S8_UINT}}

#define COMPRESSED(format, family, size_B, width_px, height_px, decoded_format, other_format, ...) \
    {BLOCK(format, size_B, width_px, height_px), ONE_PLANE(format, COLOR), .channels = __VA_ARGS__, \
     .compression = TP_COMPRESSION_##family, .decoded = VK_FORMAT_##decoded_format, \
     .other_sign = VK_FORMAT_##other_format}
#define COLOR_BLOCKS(stem, family, size_B, width_px, height_px, layout) \
    COMPRESSED(stem##_UNORM_BLOCK, family, size_B, width_px, height_px, R8G8B8A8_UNORM, UNDEFINED, \
               layout(UNORM, 8)), \
    COMPRESSED(stem##_SRGB_BLOCK, family, size_B, width_px, height_px, R8G8B8A8_SRGB, UNDEFINED, \
               layout(SRGB, 8))
#define DATA_BLOCKS(stem, family, size_B, decoded_stem, layout, bits) \
    COMPRESSED(stem##_UNORM_BLOCK, family, size_B, 4, 4, decoded_stem##_UNORM, stem##_SNORM_BLOCK, \
               layout(UNORM, bits)), \
    COMPRESSED(stem##_SNORM_BLOCK, family, size_B, 4, 4, decoded_stem##_SNORM, stem##_UNORM_BLOCK, \
               layout(SNORM, bits))
#define ASTC_BLOCKS(width_px, height_px) \
    COLOR_BLOCKS(ASTC_##width_px##x##height_px, ASTC, 16, width_px, height_px, RGBA)

/* Four words, each `word` bits wide; the last arguments say which word holds what. */
#define IN_WORD(index, word, bits) CHANNEL(UNORM, ((word) * ((index) + 1)) - (bits), bits)
#define PAIRED(format, word, bits, g0, b, g1, r) \
    {BLOCK(format, (word) / 2, 2, 1), ONE_PLANE(format, COLOR), .is_ycbcr = true, .chroma_shift_x = 1, \
     .channels = {IN_WORD(r, word, bits), IN_WORD(g0, word, bits), IN_WORD(b, word, bits)}, \
     .second_green = IN_WORD(g1, word, bits)}
#define PLANAR(format, word, bits, shift_x, shift_y, count, ...) \
    {BLOCK(format, 3 * (word) / 8, 1, 1), .aspects = VK_IMAGE_ASPECT_COLOR_BIT, .is_ycbcr = true, \
     .channels = {IN_WORD((count) == 2, word, bits), IN_WORD(0, word, bits), IN_WORD(0, word, bits)}, \
     .chroma_shift_x = (shift_x), .chroma_shift_y = (shift_y), .plane_count = (count), .planes = {__VA_ARGS__}}
#define TWO_PLANES(g, b, r, ratio, suffix, word, bits, shift_x, shift_y) \
    PLANAR(g##_##b##r##_2PLANE_##ratio##_UNORM##suffix, word, bits, shift_x, shift_y, 2, \
           SINGLE_##bits, DOUBLE_##bits)
#define THREE_PLANES(g, b, r, ratio, suffix, word, bits, shift_x, shift_y) \
    PLANAR(g##_##b##_##r##_3PLANE_##ratio##_UNORM##suffix, word, bits, shift_x, shift_y, 3, \
           SINGLE_##bits, SINGLE_##bits, SINGLE_##bits)
#define YCBCR(g, b, r, paired_suffix, planar_suffix, word, bits) \
    PAIRED(g##b##g##r##_422_UNORM##paired_suffix, word, bits, 0, 1, 2, 3), \
    PAIRED(b##g##r##g##_422_UNORM##paired_suffix, word, bits, 1, 0, 3, 2), \
    THREE_PLANES(g, b, r, 420, planar_suffix, word, bits, 1, 1), \
    TWO_PLANES(g, b, r, 420, planar_suffix, word, bits, 1, 1), \
    THREE_PLANES(g, b, r, 422, planar_suffix, word, bits, 1, 0), \
    TWO_PLANES(g, b, r, 422, planar_suffix, word, bits, 1, 0), \
    THREE_PLANES(g, b, r, 444, planar_suffix, word, bits, 0, 0)
#define PADDED(r, g, b, a, bits) \
    COLOR(r##_UNORM_PACK16, 2, {TOP(0, bits)}), \
    COLOR(r##g##_UNORM_2PACK16, 4, {TOP(0, bits), TOP(1, bits)}), \
    {BLOCK(r##g##b##a##_UNORM_4PACK16, 8, 1, 1), ONE_PLANE(r##g##b##a##_UNORM_4PACK16, COLOR), \
     .channels = {TOP(0, bits), TOP(1, bits), TOP(2, bits), TOP(3, bits)}, .is_ycbcr = true}

/* The formats of planes with one channel and with two. */
#define SINGLE_8  VK_FORMAT_R8_UNORM
#define DOUBLE_8  VK_FORMAT_R8G8_UNORM
#define SINGLE_10 VK_FORMAT_R10X6_UNORM_PACK16
#define DOUBLE_10 VK_FORMAT_R10X6G10X6_UNORM_2PACK16
#define SINGLE_12 VK_FORMAT_R12X4_UNORM_PACK16
#define DOUBLE_12 VK_FORMAT_R12X4G12X4_UNORM_2PACK16
#define SINGLE_16 VK_FORMAT_R16_UNORM
#define DOUBLE_16 VK_FORMAT_R16G16_UNORM

/* In the order of their numbers. */
static const struct tp_format formats[] = {
    COLOR(R4G4_UNORM_PACK8, 1, {CHANNEL(UNORM, 4, 4), CHANNEL(UNORM, 0, 4)}),
    COLOR(R4G4B4A4_UNORM_PACK16, 2, AT(UNORM, 4, 12, 8, 4, 0, 4)),
    COLOR(B4G4R4A4_UNORM_PACK16, 2, AT(UNORM, 4, 4, 8, 12, 0, 4)),
    COLOR(R5G6B5_UNORM_PACK16, 2, {CHANNEL(UNORM, 11, 5), CHANNEL(UNORM, 5, 6), CHANNEL(UNORM, 0, 5)}),
    COLOR(B5G6R5_UNORM_PACK16, 2, {CHANNEL(UNORM, 0, 5), CHANNEL(UNORM, 5, 6), CHANNEL(UNORM, 11, 5)}),
    COLOR(R5G5B5A1_UNORM_PACK16, 2, AT(UNORM, 5, 11, 6, 1, 0, 1)),
    COLOR(B5G5R5A1_UNORM_PACK16, 2, AT(UNORM, 5, 1, 6, 11, 0, 1)),
    COLOR(A1R5G5B5_UNORM_PACK16, 2, AT(UNORM, 5, 10, 5, 0, 15, 1)),
    FAMILY_8(R8, , 1, R),
    FAMILY_8(R8G8, , 2, RG),
    FAMILY_8(R8G8B8, , 3, RGB),
    FAMILY_8(B8G8R8, , 3, BGR),
    FAMILY_8(R8G8B8A8, , 4, RGBA),
    FAMILY_8(B8G8R8A8, , 4, BGRA),
    FAMILY_8(A8B8G8R8, _PACK32, 4, RGBA),
    FIXED_POINT(A2R10G10B10, _PACK32, 4, A2_RGB, 10),
    FIXED_POINT(A2B10G10R10, _PACK32, 4, A2_BGR, 10),
    FAMILY_16(R16, 2, R),
    FAMILY_16(R16G16, 4, RG),
    FAMILY_16(R16G16B16, 6, RGB),
    FAMILY_16(R16G16B16A16, 8, RGBA),
    FAMILY_WIDE(R32, 4, R, 32),
    FAMILY_WIDE(R32G32, 8, RG, 32),
    FAMILY_WIDE(R32G32B32, 12, RGB, 32),
    FAMILY_WIDE(R32G32B32A32, 16, RGBA, 32),
    FAMILY_WIDE(R64, 8, R, 64),
    FAMILY_WIDE(R64G64, 16, RG, 64),
    FAMILY_WIDE(R64G64B64, 24, RGB, 64),
    FAMILY_WIDE(R64G64B64A64, 32, RGBA, 64),
    COLOR(B10G11R11_UFLOAT_PACK32, 4, {CHANNEL(UFLOAT, 0, 11), CHANNEL(UFLOAT, 11, 11), CHANNEL(UFLOAT, 22, 10)}),
    COLOR(E5B9G9R9_UFLOAT_PACK32, 4, RGB(SHARED_EXPONENT, 9)),

    PLAIN(D16_UNORM, DEPTH, 2, R(UNORM, 16)),
    PLAIN(X8_D24_UNORM_PACK32, DEPTH, 4, R(UNORM, 24)),
    PLAIN(D32_SFLOAT, DEPTH, 4, R(SFLOAT, 32)),
    PLAIN(S8_UINT, STENCIL, 1, R(UINT, 8)),
    DEPTH_STENCIL(D16_UNORM_S8_UINT, 3, D16_UNORM, UNORM, 16),
    DEPTH_STENCIL(D24_UNORM_S8_UINT, 4, X8_D24_UNORM_PACK32, UNORM, 24),
    DEPTH_STENCIL(D32_SFLOAT_S8_UINT, 5, D32_SFLOAT, SFLOAT, 32),

    COLOR_BLOCKS(BC1_RGB, BC, 8, 4, 4, RGB),
    COLOR_BLOCKS(BC1_RGBA, BC, 8, 4, 4, RGBA),
    COLOR_BLOCKS(BC2, BC, 16, 4, 4, RGBA),
    COLOR_BLOCKS(BC3, BC, 16, 4, 4, RGBA),
    DATA_BLOCKS(BC4, BC, 8, R8, R, 8),
    DATA_BLOCKS(BC5, BC, 16, R8G8, RG, 8),
    COMPRESSED(BC6H_UFLOAT_BLOCK, BC, 16, 4, 4, R16G16B16A16_SFLOAT, BC6H_SFLOAT_BLOCK, RGB(SFLOAT, 16)),
    COMPRESSED(BC6H_SFLOAT_BLOCK, BC, 16, 4, 4, R16G16B16A16_SFLOAT, BC6H_UFLOAT_BLOCK, RGB(SFLOAT, 16)),
    COLOR_BLOCKS(BC7, BC, 16, 4, 4, RGBA),
    COLOR_BLOCKS(ETC2_R8G8B8, ETC2, 8, 4, 4, RGB),
    COLOR_BLOCKS(ETC2_R8G8B8A1, ETC2, 8, 4, 4, RGBA),
    COLOR_BLOCKS(ETC2_R8G8B8A8, ETC2, 16, 4, 4, RGBA),
    DATA_BLOCKS(EAC_R11, ETC2, 8, R16, R, 16),
    DATA_BLOCKS(EAC_R11G11, ETC2, 16, R16G16, RG, 16),
    ASTC_BLOCKS(4, 4), ASTC_BLOCKS(5, 4), ASTC_BLOCKS(5, 5), ASTC_BLOCKS(6, 5), ASTC_BLOCKS(6, 6),
    ASTC_BLOCKS(8, 5), ASTC_BLOCKS(8, 6), ASTC_BLOCKS(8, 8), ASTC_BLOCKS(10, 5), ASTC_BLOCKS(10, 6),
    ASTC_BLOCKS(10, 8), ASTC_BLOCKS(10, 10), ASTC_BLOCKS(12, 10), ASTC_BLOCKS(12, 12),

    YCBCR(G8, B8, R8, , , 8, 8),
    PADDED(R10X6, G10X6, B10X6, A10X6, 10),
    YCBCR(G10X6, B10X6, R10X6, _4PACK16, _3PACK16, 16, 10),
    PADDED(R12X4, G12X4, B12X4, A12X4, 12),
    YCBCR(G12X4, B12X4, R12X4, _4PACK16, _3PACK16, 16, 12),
    YCBCR(G16, B16, R16, , , 16, 16),
    TWO_PLANES(G8, B8, R8, 444, , 8, 8, 0, 0),
    TWO_PLANES(G10X6, B10X6, R10X6, 444, _3PACK16, 16, 10, 0, 0),
    TWO_PLANES(G12X4, B12X4, R12X4, 444, _3PACK16, 16, 12, 0, 0),
    TWO_PLANES(G16, B16, R16, 444, , 16, 16, 0, 0),

    COLOR(A4R4G4B4_UNORM_PACK16, 2, AT(UNORM, 4, 8, 4, 0, 12, 4)),
    COLOR(A4B4G4R4_UNORM_PACK16, 2, AT(UNORM, 4, 0, 4, 8, 12, 4)),
    COLOR(A1B5G5R5_UNORM_PACK16, 2, AT(UNORM, 5, 0, 5, 10, 15, 1)),
    COLOR(A8_UNORM, 1, {ABSENT, ABSENT, ABSENT, CHANNEL(UNORM, 0, 8)}),
};
/* clang-format on */

static int compare_id(const void *key, const void *element)
{
    VkFormat wanted = *(const VkFormat *)key;
    VkFormat found = ((const struct tp_format *)element)->id;
    return (wanted > found) - (wanted < found);
}

const struct tp_format *tp_format_get(VkFormat id)
{
    /* Vulkan 1.0 numbers its formats from 1 without a gap. */
    if (id > VK_FORMAT_UNDEFINED && id <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK)
        return &formats[id - 1];
    return bsearch(&id, formats, TP_COUNT_OF(formats), sizeof(formats[0]), compare_id);
}

const struct tp_format *tp_format_at(size_t index)
{
    return index < TP_COUNT_OF(formats) ? &formats[index] : NULL;
}

bool tp_format_is_integer(const struct tp_format *format)
{
    return format->channels[0].type == TP_CHANNEL_UINT || format->channels[0].type == TP_CHANNEL_SINT;
}

bool tp_format_is_srgb(const struct tp_format *format)
{
    return format->channels[0].type == TP_CHANNEL_SRGB;
}

bool tp_format_is_unorm8(const struct tp_format *format)
{
    if (format->block_width_px != 1 || format->plane_count != 1)
        return false;
    for (size_t index = 0; index < TP_COUNT_OF(format->channels); index++) {
        struct tp_channel channel = format->channels[index];
        bool is_normalized = channel.type == TP_CHANNEL_UNORM || channel.type == TP_CHANNEL_SRGB;
        if (channel.type != TP_CHANNEL_NONE && !(is_normalized && channel.size_bits == 8))
            return false;
    }
    return true;
}

/* Packs and unpacks runs of texels, one channel at a time, so that each loop does one simple thing. */
#include "image/format.h"
#include "image/number.h"

#include <string.h>

#define SMALL_EXPONENT_BITS 5

/* The little-endian word that holds a channel: the whole of a packed texel, or else the channel itself. */
struct word {
    uint32_t offset_B;
    uint32_t size_B;
    uint32_t shift;
    uint32_t mask;
};

static struct word word_of(const struct tp_format *format, struct tp_channel channel)
{
    uint32_t size_B = format->block_size_B;
    if (size_B != 2 && size_B != 4)
        size_B = (uint32_t)tp_divide_up(channel.size_bits, 8);
    return (struct word){
        .offset_B = channel.offset_bits / (8 * size_B) * size_B,
        .size_B = size_B,
        .shift = channel.offset_bits % (8 * size_B),
        .mask = UINT32_MAX >> (32 - channel.size_bits),
    };
}

TP_INLINE void extract_sized(struct word word, size_t size_B, const uint8_t *texels, size_t pitch_B,
                             size_t count, uint32_t *fields)
{
    for (size_t index = 0; index < count; index++) {
        uint32_t bits = 0;
        memcpy(&bits, texels + (index * pitch_B) + word.offset_B, size_B);
        fields[index] = (bits >> word.shift) & word.mask;
    }
}

static void extract(struct word word, const uint8_t *texels, size_t pitch_B, size_t count, uint32_t *fields)
{
    if (word.size_B == 4)
        extract_sized(word, 4, texels, pitch_B, count, fields);
    else if (word.size_B == 2)
        extract_sized(word, 2, texels, pitch_B, count, fields);
    else
        extract_sized(word, 1, texels, pitch_B, count, fields);
}

TP_INLINE void insert_sized(struct word word, size_t size_B, const uint32_t *fields, size_t count,
                            uint8_t *texels, size_t pitch_B)
{
    for (size_t index = 0; index < count; index++) {
        uint8_t *place = texels + (index * pitch_B) + word.offset_B;
        uint32_t bits = 0;
        memcpy(&bits, place, size_B);
        bits |= (fields[index] & word.mask) << word.shift;
        memcpy(place, &bits, size_B);
    }
}

static void insert(struct word word, const uint32_t *fields, size_t count, uint8_t *texels, size_t pitch_B)
{
    if (word.size_B == 4)
        insert_sized(word, 4, fields, count, texels, pitch_B);
    else if (word.size_B == 2)
        insert_sized(word, 2, fields, count, texels, pitch_B);
    else
        insert_sized(word, 1, fields, count, texels, pitch_B);
}

#define FOR_EACH_TEXEL(statement)                  \
    for (size_t index = 0; index < count; index++) \
    (statement)

static void decode(struct tp_channel channel, const uint32_t *fields, size_t count, VkClearColorValue *colors,
                   size_t slot)
{
    uint32_t bits = channel.size_bits;
    uint32_t largest = UINT32_MAX >> (32 - bits);
    uint32_t largest_signed = largest >> 1;
    switch (channel.type) {
    case TP_CHANNEL_UNORM:
        FOR_EACH_TEXEL(colors[index].float32[slot] = (float)(int32_t)fields[index] / (float)largest);
        break;
    case TP_CHANNEL_SNORM:
        FOR_EACH_TEXEL(colors[index].float32[slot] = tp_clamp_float(
                           (float)tp_sign_extend(fields[index], bits) / (float)largest_signed, -1.0f, 1.0f));
        break;
    case TP_CHANNEL_USCALED:
        FOR_EACH_TEXEL(colors[index].float32[slot] = (float)fields[index]);
        break;
    case TP_CHANNEL_SSCALED:
        FOR_EACH_TEXEL(colors[index].float32[slot] = (float)tp_sign_extend(fields[index], bits));
        break;
    case TP_CHANNEL_SINT:
        FOR_EACH_TEXEL(colors[index].int32[slot] = tp_sign_extend(fields[index], bits));
        break;
    case TP_CHANNEL_UFLOAT:
        FOR_EACH_TEXEL(colors[index].float32[slot] =
                           tp_unsigned_float_to_float(fields[index], bits - SMALL_EXPONENT_BITS));
        break;
    case TP_CHANNEL_SRGB:
        FOR_EACH_TEXEL(colors[index].float32[slot] = tp_srgb_to_linear[fields[index]]);
        break;
    default:
        if (channel.type == TP_CHANNEL_SFLOAT && bits == 16)
            FOR_EACH_TEXEL(colors[index].float32[slot] = tp_half_to_float((uint16_t)fields[index]));
        else
            FOR_EACH_TEXEL(colors[index].uint32[slot] = fields[index]);
    }
}

static uint32_t float_to_scaled(float value, struct tp_channel channel)
{
    bool is_signed = channel.type == TP_CHANNEL_SSCALED;
    float limit = (float)(1 << (channel.size_bits - is_signed));
    return (uint32_t)tp_round_to_even(tp_clamp_float(value, is_signed ? -limit : 0.0f, limit - 1.0f));
}

static void encode(struct tp_channel channel, const VkClearColorValue *colors, size_t slot, size_t count,
                   uint32_t *fields)
{
    uint32_t bits = channel.size_bits;
    switch (channel.type) {
    case TP_CHANNEL_UNORM:
        FOR_EACH_TEXEL(fields[index] = tp_float_to_unorm(colors[index].float32[slot], bits));
        break;
    case TP_CHANNEL_SNORM:
        FOR_EACH_TEXEL(fields[index] = (uint32_t)tp_float_to_snorm(colors[index].float32[slot], bits));
        break;
    case TP_CHANNEL_USCALED:
    case TP_CHANNEL_SSCALED:
        FOR_EACH_TEXEL(fields[index] = float_to_scaled(colors[index].float32[slot], channel));
        break;
    case TP_CHANNEL_UFLOAT:
        FOR_EACH_TEXEL(fields[index] = tp_float_to_unsigned_float(colors[index].float32[slot],
                                                                  bits - SMALL_EXPONENT_BITS));
        break;
    case TP_CHANNEL_SRGB:
        FOR_EACH_TEXEL(fields[index] = tp_linear_to_srgb(colors[index].float32[slot]));
        break;
    default:
        if (channel.type == TP_CHANNEL_SFLOAT && bits == 16)
            FOR_EACH_TEXEL(fields[index] = tp_float_to_half(colors[index].float32[slot]));
        else
            FOR_EACH_TEXEL(fields[index] = colors[index].uint32[slot]);
    }
}

/* A channel of 64 bits, which is narrowed to the 32 of a colour. */
static void unpack_wide(struct tp_channel channel, const uint8_t *texel, VkClearColorValue *color,
                        size_t slot)
{
    const uint8_t *place = texel + (channel.offset_bits / 8);
    double number;
    memcpy(&number, place, sizeof(number));
    if (channel.type == TP_CHANNEL_SFLOAT)
        color->float32[slot] = (float)number;
    else
        memcpy(&color->uint32[slot], place, sizeof(uint32_t));
}

static void pack_wide(struct tp_channel channel, const VkClearColorValue *color, size_t slot, uint8_t *texel)
{
    uint8_t *place = texel + (channel.offset_bits / 8);
    double number = color->float32[slot];
    int64_t integer = channel.type == TP_CHANNEL_SINT ? color->int32[slot] : (int64_t)color->uint32[slot];
    if (channel.type == TP_CHANNEL_SFLOAT)
        memcpy(place, &number, sizeof(number));
    else
        memcpy(place, &integer, sizeof(integer));
}

static void unpack_channel(const struct tp_format *format, size_t slot, const uint8_t *texels, size_t count,
                           VkClearColorValue *colors)
{
    struct tp_channel channel = format->channels[slot];
    if (channel.type == TP_CHANNEL_NONE) {
        VkClearColorValue missing = {.float32 = {0.0f, 0.0f, 0.0f, 1.0f}};
        if (tp_format_is_integer(format))
            missing.uint32[3] = 1;
        FOR_EACH_TEXEL(colors[index].uint32[slot] = missing.uint32[slot]);
    } else if (channel.size_bits == 64) {
        FOR_EACH_TEXEL(unpack_wide(channel, texels + (index * format->block_size_B), &colors[index], slot));
    } else {
        uint32_t fields[TP_MAX_RUN_TEXELS];
        extract(word_of(format, channel), texels, format->block_size_B, count, fields);
        decode(channel, fields, count, colors, slot);
    }
}

static void pack_channel(const struct tp_format *format, size_t slot, const VkClearColorValue *colors,
                         size_t count, uint8_t *texels)
{
    struct tp_channel channel = format->channels[slot];
    if (channel.size_bits == 64) {
        FOR_EACH_TEXEL(pack_wide(channel, &colors[index], slot, texels + (index * format->block_size_B)));
    } else if (channel.type != TP_CHANNEL_NONE) {
        uint32_t fields[TP_MAX_RUN_TEXELS];
        encode(channel, colors, slot, count, fields);
        insert(word_of(format, channel), fields, count, texels, format->block_size_B);
    }
}

void tp_format_unpack_run(const struct tp_format *format, const void *texels, size_t count,
                          VkClearColorValue *colors)
{
    if (format->channels[0].type == TP_CHANNEL_SHARED_EXPONENT) {
        uint32_t words[TP_MAX_RUN_TEXELS];
        memcpy(words, texels, count * sizeof(words[0]));
        FOR_EACH_TEXEL(tp_shared_exponent_to_floats(words[index], colors[index].float32));
        FOR_EACH_TEXEL(colors[index].float32[3] = 1.0f);
        return;
    }
    for (size_t slot = 0; slot < TP_COUNT_OF(format->channels); slot++)
        unpack_channel(format, slot, texels, count, colors);
}

void tp_format_pack_run(const struct tp_format *format, const VkClearColorValue *colors, size_t count,
                        void *texels)
{
    if (format->channels[0].type == TP_CHANNEL_SHARED_EXPONENT) {
        uint32_t words[TP_MAX_RUN_TEXELS];
        FOR_EACH_TEXEL(words[index] = tp_floats_to_shared_exponent(colors[index].float32));
        memcpy(texels, words, count * sizeof(words[0]));
        return;
    }
    memset(texels, 0, count * format->block_size_B);
    for (size_t slot = 0; slot < TP_COUNT_OF(format->channels); slot++)
        pack_channel(format, slot, colors, count, texels);
}

void tp_format_pack(const struct tp_format *format, const VkClearColorValue *color, void *texel)
{
    tp_format_pack_run(format, color, 1, texel);
}

void tp_format_unpack(const struct tp_format *format, const void *texel, VkClearColorValue *color)
{
    tp_format_unpack_run(format, texel, 1, color);
}

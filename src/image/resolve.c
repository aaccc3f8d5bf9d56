/* Combines the samples of a run of texels. */
#include "image/resolve.h"

#include "image/number.h"

#include <string.h>

typedef uint16_t sum_vector __attribute__((vector_size(16)));

/* Even and odd bytes are summed apart, each in the 16 bits that they shared. */
TP_INLINE void average_vector(const struct tp_resolve_run *run, uint32_t sample_count, size_t offset_B,
                              size_t size_B)
{
    sum_vector even = (sum_vector){0} + (uint16_t)(sample_count / 2);
    sum_vector odd = even;
    for (uint32_t sample = 0; sample < sample_count; sample++) {
        sum_vector pairs = {0};
        memcpy(&pairs, run->samples[sample] + offset_B, size_B);
        even += pairs & UINT8_MAX;
        odd += pairs >> 8;
    }
    int shift = __builtin_ctz(sample_count);
    sum_vector average = (even >> shift) | ((odd >> shift) << 8);
    memcpy(run->destination + offset_B, &average, size_B);
}

TP_INLINE void average_bytes(const struct tp_resolve_run *run, uint32_t sample_count)
{
    size_t size_B = run->texel_count * run->format->block_size_B;
    size_t offset_B = 0;
    for (; offset_B + sizeof(sum_vector) <= size_B; offset_B += sizeof(sum_vector))
        average_vector(run, sample_count, offset_B, sizeof(sum_vector));
    if (offset_B < size_B)
        average_vector(run, sample_count, offset_B, size_B - offset_B);
}

/* Redoes one channel of averaged bytes in linear space. */
TP_INLINE void average_srgb_channel(const struct tp_resolve_run *run, uint32_t sample_count, size_t offset_B)
{
    size_t size_B = run->texel_count * run->format->block_size_B;
    for (; offset_B < size_B; offset_B += run->format->block_size_B) {
        float sum = 0.0f;
        for (uint32_t sample = 0; sample < sample_count; sample++)
            sum += tp_srgb_to_linear[run->samples[sample][offset_B]];
        run->destination[offset_B] = tp_linear_to_srgb(sum * (1.0f / (float)sample_count));
    }
}

TP_INLINE void average_unorm8(const struct tp_resolve_run *run, uint32_t sample_count)
{
    average_bytes(run, sample_count);
    for (size_t slot = 0; slot < TP_COUNT_OF(run->format->channels); slot++) {
        struct tp_channel channel = run->format->channels[slot];
        if (channel.type == TP_CHANNEL_SRGB)
            average_srgb_channel(run, sample_count, channel.offset_bits / 8);
    }
}

/* Sums in doubles neither overflow nor round, so equal samples give their own value. */
static void average_floats(const struct tp_resolve_run *run, size_t offset_B, size_t count)
{
    VkClearColorValue colors[TP_MAX_RUN_TEXELS];
    double sums[TP_MAX_RUN_TEXELS][4] = {0};
    for (uint32_t sample = 0; sample < run->sample_count; sample++) {
        tp_format_unpack_run(run->format, run->samples[sample] + offset_B, count, colors);
        for (size_t index = 0; index < count; index++)
            for (size_t slot = 0; slot < 4; slot++)
                sums[index][slot] += colors[index].float32[slot];
    }
    double weight = 1.0 / run->sample_count;
    for (size_t index = 0; index < count; index++)
        for (size_t slot = 0; slot < 4; slot++)
            colors[index].float32[slot] = (float)(sums[index][slot] * weight);
    tp_format_pack_run(run->format, colors, count, run->destination + offset_B);
}

static void choose_extremes(const struct tp_resolve_run *run, size_t offset_B, size_t count)
{
    VkClearColorValue best[TP_MAX_RUN_TEXELS];
    VkClearColorValue values[TP_MAX_RUN_TEXELS];
    bool is_integer = tp_format_is_integer(run->format);
    tp_format_unpack_run(run->format, run->samples[0] + offset_B, count, best);
    for (uint32_t sample = 1; sample < run->sample_count; sample++) {
        tp_format_unpack_run(run->format, run->samples[sample] + offset_B, count, values);
        for (size_t index = 0; index < count; index++) {
            bool is_less = is_integer ? values[index].uint32[0] < best[index].uint32[0]
                                      : values[index].float32[0] < best[index].float32[0];
            if (is_less == (run->mode == VK_RESOLVE_MODE_MIN_BIT))
                best[index] = values[index];
        }
    }
    tp_format_pack_run(run->format, best, count, run->destination + offset_B);
}

void tp_resolve_texels(const struct tp_resolve_run *run)
{
    bool averages = run->mode == VK_RESOLVE_MODE_AVERAGE_BIT && !tp_format_is_integer(run->format);
    bool chooses = run->mode == VK_RESOLVE_MODE_MIN_BIT || run->mode == VK_RESOLVE_MODE_MAX_BIT;
    size_t texel_size_B = run->format->block_size_B;
    if (!averages && !chooses) {
        memcpy(run->destination, run->samples[0], run->texel_count * texel_size_B);
    } else if (averages && tp_format_is_unorm8(run->format)) {
        /* A constant count unrolls the usual case. */
        if (run->sample_count == 4)
            average_unorm8(run, 4);
        else
            average_unorm8(run, run->sample_count);
    } else {
        for (size_t first = 0; first < run->texel_count; first += TP_MAX_RUN_TEXELS) {
            size_t count = TP_MIN(run->texel_count - first, TP_MAX_RUN_TEXELS);
            (averages ? average_floats : choose_extremes)(run, first * texel_size_B, count);
        }
    }
}

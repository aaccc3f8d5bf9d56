/* Filtering in floating point, for any format: borders, depth comparison, blending and reduction. */
#include "shader/lower/sampling.h"

#include <string.h>

static tp_value fraction_bits(struct tp_builder *builder, tp_value position)
{
    return tp_bit_and(builder, position, tp_i32(builder, TP_SUBTEXELS - 1));
}

tp_value tp_has_fraction(struct tp_builder *builder, tp_value position)
{
    return tp_ine(builder, fraction_bits(builder, position), tp_i32(builder, 0));
}

static tp_value clamp_to_format(const struct tp_image_access *access, uint32_t channel, tp_value value)
{
    struct tp_builder *builder = access->builder;
    const uint8_t type = access->format->channels[channel].type;
    if (type != TP_CHANNEL_UNORM && type != TP_CHANNEL_SRGB && type != TP_CHANNEL_SNORM)
        return value;
    return tp_fclamp(builder, value, tp_f32(builder, type == TP_CHANNEL_SNORM ? -1.0f : 0.0f),
                     tp_f32(builder, 1.0f));
}

static tp_value border_channel(const struct tp_image_access *access, uint32_t channel)
{
    tp_value value = tp_load_member(access->builder, tp_channel_ir_type(access->format), access->sampler,
                                    offsetof(struct tp_sampler, border) + channel * sizeof(float));
    return clamp_to_format(access, channel, value);
}

static tp_value passes_comparison(struct tp_builder *builder, VkCompareOp op, tp_value reference,
                                  tp_value depth)
{
    switch (op) {
    case VK_COMPARE_OP_LESS:
        return tp_flt(builder, reference, depth);
    case VK_COMPARE_OP_EQUAL:
        return tp_feq(builder, reference, depth);
    case VK_COMPARE_OP_LESS_OR_EQUAL:
        return tp_fle(builder, reference, depth);
    case VK_COMPARE_OP_GREATER:
        return tp_flt(builder, depth, reference);
    case VK_COMPARE_OP_NOT_EQUAL:
        return tp_fne(builder, reference, depth);
    case VK_COMPARE_OP_GREATER_OR_EQUAL:
        return tp_fle(builder, depth, reference);
    default:
        return tp_bool(builder, op == VK_COMPARE_OP_ALWAYS);
    }
}

void tp_footprint_texel(const struct tp_image_access *access, const struct tp_footprint *footprint,
                        uint32_t texel, tp_value channels[4])
{
    struct tp_builder *builder = access->builder;
    tp_build_unpack(builder, access->format, footprint->words[texel], channels);
    for (uint32_t i = 0; footprint->is_border[texel] && i < 4; i++)
        channels[i] = tp_select(builder, footprint->is_border[texel], border_channel(access, i), channels[i]);

    tp_value reference = access->operands[TP_IMAGE_REFERENCE];
    if (reference && tp_channel_ir_type(access->format) == TP_IR_F32) {
        tp_value passes = passes_comparison(builder, access->sampler_key.compare_op,
                                            clamp_to_format(access, 0, reference), channels[0]);
        channels[0] = tp_select(builder, passes, tp_f32(builder, 1.0f), tp_f32(builder, 0.0f));
    }
}

void tp_blend_channels(const struct tp_image_access *access, tp_value position, tp_value first[4],
                       const tp_value second[4])
{
    struct tp_builder *builder = access->builder;
    const VkSamplerReductionMode reduction = access->sampler_key.reduction;
    if (reduction != VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE) {
        const enum tp_ir_op op = reduction == VK_SAMPLER_REDUCTION_MODE_MIN ? TP_OP_FMIN : TP_OP_FMAX;
        tp_value counts = tp_has_fraction(builder, position);
        for (uint32_t i = 0; i < 4; i++)
            first[i] = tp_select(builder, counts, tp_binary(builder, op, first[i], second[i]), first[i]);
        return;
    }
    tp_value weight = tp_fmul(builder, tp_i2f(builder, TP_IR_F32, fraction_bits(builder, position)),
                              tp_f32(builder, 1.0f / TP_SUBTEXELS));
    tp_value rest = tp_fsub(builder, tp_f32(builder, 1.0f), weight);
    for (uint32_t i = 0; i < 4; i++)
        first[i] = tp_fma(builder, second[i], weight, tp_fmul(builder, first[i], rest));
}

tp_value tp_is_between_texels(struct tp_builder *builder, const tp_value positions[3])
{
    tp_value any = positions[0];
    for (uint32_t axis = 1; axis < 3 && positions[axis]; axis++)
        any = tp_bit_or(builder, any, positions[axis]);
    return tp_has_fraction(builder, any);
}

static bool may_be_infinite(const struct tp_image_access *access)
{
    const uint8_t type = access->format->channels[0].type;
    return (type == TP_CHANNEL_SFLOAT || type == TP_CHANNEL_UFLOAT) && !access->operands[TP_IMAGE_REFERENCE];
}

void tp_filter(const struct tp_image_access *access, const struct tp_footprint *footprint,
               tp_value channels[4])
{
    struct tp_builder *builder = access->builder;
    /* Like a binary counter, this blends as soon as it can, which keeps few texels in registers. */
    tp_value pending[4][4];
    tp_value first[4] = {0};
    for (uint32_t texel = 0; texel < 1u << footprint->axis_count; texel++) {
        uint32_t depth = (uint32_t)__builtin_popcount(texel);
        tp_footprint_texel(access, footprint, texel, pending[depth]);
        if (texel == 0)
            memcpy((void *)first, (const void *)pending[0], sizeof(first));
        for (uint32_t axis = 0; texel >> axis & 1; axis++, depth--)
            tp_blend_channels(access, footprint->positions[axis], pending[depth - 1], pending[depth]);
    }
    memcpy((void *)channels, (const void *)pending[0], sizeof(pending[0]));

    /* At a texel's centre, an infinite neighbour must not make a NaN. */
    if (footprint->axis_count > 0 && may_be_infinite(access)) {
        tp_value between = tp_is_between_texels(builder, footprint->positions);
        for (uint32_t i = 0; i < 4; i++)
            channels[i] = tp_select(builder, between, channels[i], first[i]);
    }
}

/* The level of detail, from gradients, biases and clamps. */
#include "shader/lower/sampling.h"

#define FLOAT_MANTISSA_UNIT 0x1p-23f
#define FLOAT_BIAS 127.0f
/* log2(1 + m) is m + LOG2_BULGE * m * (1 - m), to within 0.008. The level takes half of that. */
#define LOG2_BULGE 0.3466f
/* Footprints that are nearly round are not worth one more tap. */
#define TAP_COUNT_SLACK 0.125f

bool tp_blends_levels(const struct tp_image_access *access)
{
    return access->sampler_key.mip_mode == TP_MIP_LINEAR && tp_channel_ir_type(access->format) == TP_IR_F32;
}

bool tp_is_anisotropic(const struct tp_image_access *access)
{
    const union tp_sampler_key key = access->sampler_key;
    return key.anisotropic && key.minify_linear &&
           key.reduction == VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE &&
           access->operation.shape == TP_IMAGE_2D && !access->operands[TP_IMAGE_LOD] &&
           tp_channel_ir_type(access->format) == TP_IR_F32;
}

static tp_value quad_lane(struct tp_builder *builder, tp_value value, uint32_t lane)
{
    return TP_EMIT(builder, QUAD_BROADCAST, value->type, .operands = {value}, .immediates = {lane});
}

/* In a quad's second lane this is the gradient in x, and in its third the gradient in y. */
static tp_value change_in_quad(const struct tp_image_access *access, uint32_t axis)
{
    tp_value coordinate = access->operands[TP_IMAGE_COORDINATE + axis];
    return tp_fsub(access->builder, coordinate, quad_lane(access->builder, coordinate, 0));
}

bool tp_find_gradients(const struct tp_image_access *access, struct tp_gradients *gradients)
{
    if (access->operands[TP_IMAGE_LOD])
        return false;
    for (uint32_t axis = 0; axis < tp_coordinate_count(access); axis++) {
        if (access->operands[TP_IMAGE_GRADIENT_X]) {
            gradients->along[0][axis] = access->operands[TP_IMAGE_GRADIENT_X + axis];
            gradients->along[1][axis] = access->operands[TP_IMAGE_GRADIENT_Y + axis];
        } else {
            tp_value change = change_in_quad(access, axis);
            gradients->along[0][axis] = quad_lane(access->builder, change, 1);
            gradients->along[1][axis] = quad_lane(access->builder, change, 2);
        }
    }
    return true;
}

static tp_value squared_length_px(const struct tp_image_access *access, const tp_value gradient[3])
{
    struct tp_builder *builder = access->builder;
    const uint32_t axes = access->operation.shape == TP_IMAGE_CUBE ? 2 : tp_coordinate_count(access);
    tp_value sum = NULL;
    for (uint32_t axis = 0; axis < axes; axis++) {
        tp_value length_px = tp_fmul(builder, gradient[axis], tp_base_size_px(access, axis));
        sum = sum ? tp_fma(builder, length_px, length_px, sum) : tp_fmul(builder, length_px, length_px);
    }
    return sum;
}

static void squared_scales(const struct tp_image_access *access, const struct tp_gradients *gradients,
                           tp_value scales[2])
{
    if (access->operands[TP_IMAGE_GRADIENT_X] || access->operation.shape == TP_IMAGE_CUBE) {
        scales[0] = squared_length_px(access, gradients->along[0]);
        scales[1] = squared_length_px(access, gradients->along[1]);
        return;
    }
    /* One sum serves both directions, each in its own lane of the quad. */
    tp_value changes[3] = {0};
    for (uint32_t axis = 0; axis < tp_coordinate_count(access); axis++)
        changes[axis] = change_in_quad(access, axis);
    tp_value both = squared_length_px(access, changes);
    scales[0] = quad_lane(access->builder, both, 1);
    scales[1] = quad_lane(access->builder, both, 2);
}

/* log2(sqrt(square)) + bias. A float's bits, read as an integer, are nearly its logarithm; and always finite.
 */
static tp_value log2_of_root(struct tp_builder *builder, tp_value square, tp_value bias)
{
    tp_value bits = tp_bit_and(builder, tp_bitcast(builder, TP_IR_I32, square), tp_i32(builder, INT32_MAX));
    tp_value rough = tp_fmul(builder, tp_i2f(builder, TP_IR_F32, bits), tp_f32(builder, FLOAT_MANTISSA_UNIT));
    tp_value mantissa = tp_fsub(builder, rough, tp_ffloor(builder, rough));
    tp_value bulge = tp_fma(builder, tp_fneg(builder, mantissa), mantissa, mantissa);
    tp_value logarithm = tp_fma(builder, bulge, tp_f32(builder, LOG2_BULGE), rough);
    return tp_fma(builder, logarithm, tp_f32(builder, 0.5f),
                  tp_fsub(builder, bias, tp_f32(builder, FLOAT_BIAS / 2)));
}

/* Chooses the taps, and gives the square of the scale that is left for each. */
static tp_value spread_taps(const struct tp_image_access *access, const struct tp_gradients *gradients,
                            const tp_value scales[2], struct tp_lod *lod)
{
    struct tp_builder *builder = access->builder;
    tp_value one = tp_f32(builder, 1.0f);
    tp_value major = tp_fmax(builder, scales[0], scales[1]);
    /* Taps less than a texel apart would add nothing. */
    tp_value minor = tp_fmax(builder, tp_fmin(builder, scales[0], scales[1]), one);
    tp_value ratio = tp_fclamp(builder, tp_fsqrt(builder, tp_fdiv(builder, major, minor)), one,
                               TP_SAMPLER_MEMBER(access, max_anisotropy));
    lod->tap_count = tp_fceil(builder, tp_fsub(builder, ratio, tp_f32(builder, TAP_COUNT_SLACK)));
    tp_value major_is_y = tp_flt(builder, scales[0], scales[1]);
    for (uint32_t axis = 0; axis < 2; axis++)
        lod->major_axis[axis] =
            tp_select(builder, major_is_y, gradients->along[1][axis], gradients->along[0][axis]);
    return tp_fdiv(builder, major, tp_fmul(builder, ratio, ratio));
}

static tp_value total_bias(const struct tp_image_access *access)
{
    struct tp_builder *builder = access->builder;
    tp_value bias = TP_SAMPLER_MEMBER(access, lod_bias);
    if (!access->operands[TP_IMAGE_BIAS])
        return bias;
    return tp_fclamp(builder, tp_fadd(builder, bias, access->operands[TP_IMAGE_BIAS]),
                     tp_f32(builder, -TP_MAX_SAMPLER_LOD_BIAS), tp_f32(builder, TP_MAX_SAMPLER_LOD_BIAS));
}

struct tp_lod tp_find_lod(const struct tp_image_access *access, const struct tp_gradients *gradients)
{
    struct tp_builder *builder = access->builder;
    struct tp_lod lod = {0};
    if (gradients) {
        tp_value scales[2];
        squared_scales(access, gradients, scales);
        tp_value square = tp_is_anisotropic(access) ? spread_taps(access, gradients, scales, &lod)
                                                    : tp_fmax(builder, scales[0], scales[1]);
        lod.unclamped = log2_of_root(builder, square, total_bias(access));
    } else {
        lod.unclamped = tp_fadd(builder, access->operands[TP_IMAGE_LOD], total_bias(access));
    }

    lod.lowest = TP_SAMPLER_MEMBER(access, min_lod);
    lod.highest = TP_SAMPLER_MEMBER(access, max_lod);
    if (access->operands[TP_IMAGE_MIN_LOD])
        lod.lowest = tp_fmax(builder, access->operands[TP_IMAGE_MIN_LOD], lod.lowest);
    return lod;
}

tp_value tp_level_of_lod(const struct tp_image_access *access, const struct tp_lod *lod)
{
    struct tp_builder *builder = access->builder;
    tp_value zero = tp_f32(builder, 0.0f);
    tp_value last_level =
        tp_isub(builder, TP_TEXTURE_MEMBER(access, TP_IR_I32, level_count), tp_i32(builder, 1));
    /* The limits are mostly uniform, so it is they that are clamped to the view's levels. */
    tp_value highest = tp_fclamp(builder, lod->highest, zero, tp_i2f(builder, TP_IR_F32, last_level));
    tp_value level = tp_fclamp(builder, lod->unclamped, tp_fmax(builder, lod->lowest, zero), highest);
    if (tp_blends_levels(access))
        return level;
    return tp_fabs(builder, tp_fceil(builder, tp_fsub(builder, level, tp_f32(builder, 0.5f))));
}

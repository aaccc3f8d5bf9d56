/* Sampling through a YCbCr conversion: chroma reconstruction, range expansion and the colour model. */
#include "shader/lower/image.h"

/* Where the specification keeps them. */
enum {
    CR = 0,
    LUMA = 1,
    CB = 2,
};

/* Narrow range, for eight bits. */
#define NARROW_BLACK 16.0
#define NARROW_LUMA_STEPS 219.0
#define NARROW_CHROMA_STEPS 224.0

/* A chroma sample that sits on an even luma sample is a quarter of its own texel from the midpoint. */
static void shift_to_cosited_chroma(struct tp_image_access *plane, const struct tp_format *format)
{
    struct tp_builder *builder = plane->builder;
    const bool shifts[2] = {format->chroma_shift_x && plane->texture_key.cosited_x,
                            format->chroma_shift_y && plane->texture_key.cosited_y};
    for (uint32_t axis = 0; axis < 2; axis++) {
        tp_value *coordinate = &plane->operands[TP_IMAGE_COORDINATE + axis];
        if (shifts[axis] && plane->sampler_key.magnify_linear)
            *coordinate = tp_fadd(builder, *coordinate,
                                  tp_fdiv(builder, tp_f32(builder, 0.25f), tp_base_size_px(plane, axis)));
    }
}

static void sample_plane(const struct tp_image_access *access, uint32_t index, const struct tp_format *format,
                         tp_value channels[4])
{
    struct tp_image_access plane = *access;
    plane.plane = index;
    plane.format = format;
    if (index > 0)
        shift_to_cosited_chroma(&plane, access->format);
    tp_build_sample(&plane, channels);
}

static void sample_paired_texels(const struct tp_image_access *access, tp_value channels[4])
{
    struct tp_format luma_format = *access->format;
    luma_format.block_size_B /= 2;
    luma_format.channels[CR] = luma_format.channels[CB] = luma_format.channels[LUMA];
    tp_value luma[4];
    sample_plane(access, 0, &luma_format, luma);
    sample_plane(access, 1, access->format, channels);
    channels[LUMA] = luma[LUMA];
}

static void sample_planes(const struct tp_image_access *access, tp_value channels[4])
{
    const struct tp_format *format = access->format;
    tp_value planes[TP_MAX_PLANES][4] = {0};
    for (uint32_t plane = 0; plane < format->plane_count; plane++)
        sample_plane(access, plane, tp_format_get(format->planes[plane]), planes[plane]);
    channels[LUMA] = planes[0][0];
    channels[CB] = planes[1][0];
    channels[CR] = format->plane_count == 2 ? planes[1][1] : planes[2][0];
    channels[3] = planes[0][3];
}

static tp_value expand_range(const struct tp_image_access *access, uint32_t component, tp_value value)
{
    struct tp_builder *builder = access->builder;
    const uint32_t source = tp_key_swizzle(access->texture_key, component);
    const uint32_t size_bits = access->format->channels[source < 4 ? source : 0].size_bits;
    const double codes = (double)(UINT64_C(1) << size_bits);
    double steps = codes - 1;
    double zero = component == LUMA ? 0 : codes / 2;
    if (access->texture_key.narrow_range) {
        steps = (component == LUMA ? NARROW_LUMA_STEPS : NARROW_CHROMA_STEPS) * codes / 256;
        zero = component == LUMA ? NARROW_BLACK * codes / 256 : zero;
    }
    return tp_fma(builder, value, tp_f32(builder, (float)((codes - 1) / steps)),
                  tp_f32(builder, (float)(-zero / steps)));
}

static void convert_to_rgb(struct tp_builder *builder, VkSamplerYcbcrModelConversion model,
                           tp_value channels[4])
{
    /* The shares of red and blue in luma, from the ITU's recommendations. */
    static const struct {
        double red;
        double blue;
    } shares[] = {
        [VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709] = {0.2126, 0.0722},
        [VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_601] = {0.299, 0.114},
        [VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_2020] = {0.2627, 0.0593},
    };
    const double red = shares[model].red;
    const double blue = shares[model].blue;
    const double green = 1 - red - blue;
    tp_value luma = channels[LUMA];
    tp_value cr = channels[CR];
    tp_value cb = channels[CB];
    channels[0] = tp_fma(builder, cr, tp_f32(builder, (float)(2 * (1 - red))), luma);
    channels[2] = tp_fma(builder, cb, tp_f32(builder, (float)(2 * (1 - blue))), luma);
    tp_value without_red = tp_fma(builder, cr, tp_f32(builder, (float)(-2 * red * (1 - red) / green)), luma);
    channels[1] = tp_fma(builder, cb, tp_f32(builder, (float)(-2 * blue * (1 - blue) / green)), without_red);
}

void tp_build_ycbcr_sample(const struct tp_image_access *access, tp_value results[4])
{
    tp_value channels[4];
    if (access->format->plane_count > 1)
        sample_planes(access, channels);
    else if (access->format->block_width_px == 2)
        sample_paired_texels(access, channels);
    else
        tp_build_sample(access, channels);
    for (uint32_t i = 0; i < 4; i++)
        results[i] = tp_swizzled(access, channels, i);

    const VkSamplerYcbcrModelConversion model = access->texture_key.ycbcr_model;
    if (model == VK_SAMPLER_YCBCR_MODEL_CONVERSION_RGB_IDENTITY ||
        tp_channel_ir_type(access->format) != TP_IR_F32)
        return;
    for (uint32_t i = 0; i < 3; i++)
        results[i] = expand_range(access, i, results[i]);
    if (model != VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_IDENTITY)
        convert_to_rgb(access->builder, model, results);
}

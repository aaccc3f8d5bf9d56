/* The shared exponent of E5B9G9R9. */
#include "image/number.h"

#define SHARED_MANTISSA_BITS 9

static float shared_unit(int exponent)
{
    return tp_power_of_two(exponent - (int)TP_SMALL_BIAS - SHARED_MANTISSA_BITS);
}

/* The specification's "RGB to Shared Exponent Conversion" rounds ties up. */
static uint32_t shared_mantissa(float value, int exponent)
{
    return (uint32_t)(((double)value / shared_unit(exponent)) + 0.5);
}

uint32_t tp_floats_to_shared_exponent(const float rgb[3])
{
    const uint32_t mantissa_limit = 1u << SHARED_MANTISSA_BITS;
    const float largest = (float)(mantissa_limit - 1) * shared_unit(TP_SMALL_MAX_EXPONENT);
    float clamped[3];
    float brightest = 0.0f;
    for (int channel = 0; channel < 3; channel++) {
        clamped[channel] = tp_clamp_float(rgb[channel], 0.0f, largest);
        brightest = TP_MAX(brightest, clamped[channel]);
    }

    int exponent =
        (int)(tp_bits_of(brightest) >> TP_FLOAT_MANTISSA_BITS) - (int)TP_FLOAT_BIAS + (int)TP_SMALL_BIAS + 1;
    exponent = TP_MAX(exponent, 0);
    if (shared_mantissa(brightest, exponent) == mantissa_limit)
        exponent++;

    uint32_t bits = (uint32_t)exponent << (3 * SHARED_MANTISSA_BITS);
    for (int channel = 0; channel < 3; channel++)
        bits |= shared_mantissa(clamped[channel], exponent) << (channel * SHARED_MANTISSA_BITS);
    return bits;
}

void tp_shared_exponent_to_floats(uint32_t bits, float rgb[3])
{
    float unit = shared_unit((int)(bits >> (3 * SHARED_MANTISSA_BITS)));
    for (int channel = 0; channel < 3; channel++) {
        uint32_t mantissa = (bits >> (channel * SHARED_MANTISSA_BITS)) & ((1u << SHARED_MANTISSA_BITS) - 1);
        rgb[channel] = (float)mantissa * unit;
    }
}

/* Conversions of one channel, in integers and exactly rounded arithmetic. */
#include "image/number.h"

#include <string.h>

#define FLOAT_MANTISSA_BITS 23
#define FLOAT_BIAS 127
#define FLOAT_SIGN 0x80000000u
#define FLOAT_INFINITY 0x7f800000u
/* Halves, unsigned floats and shared exponents all have five bits of exponent. */
#define SMALL_BIAS 15
#define SMALL_MAX_EXPONENT 31u
#define HALF_MANTISSA_BITS 10
#define HALF_SIGN 0x8000u
#define SHARED_MANTISSA_BITS 9

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static float power_of_two(int exponent)
{
    return float_of((uint32_t)(exponent + FLOAT_BIAS) << FLOAT_MANTISSA_BITS);
}

static uint32_t shift_to_nearest_even(uint32_t value, uint32_t shift)
{
    uint32_t is_odd = (value >> shift) & 1;
    return (value + (1u << (shift - 1)) - 1 + is_odd) >> shift;
}

/* From the bits of a float without its sign. What is too large becomes infinity. */
static uint32_t narrow(uint32_t magnitude, uint32_t mantissa_bits)
{
    uint32_t infinity = SMALL_MAX_EXPONENT << mantissa_bits;
    uint32_t dropped_bits = FLOAT_MANTISSA_BITS - mantissa_bits;
    if (magnitude > FLOAT_INFINITY)
        return infinity | (1u << (mantissa_bits - 1));

    int exponent = (int)(magnitude >> FLOAT_MANTISSA_BITS) - FLOAT_BIAS + SMALL_BIAS;
    if (exponent > 0) {
        uint32_t rebiased = magnitude - ((uint32_t)(FLOAT_BIAS - SMALL_BIAS) << FLOAT_MANTISSA_BITS);
        uint32_t rounded = shift_to_nearest_even(rebiased, dropped_bits);
        return TP_MIN(rounded, infinity);
    }
    uint32_t implicit_one = 1u << FLOAT_MANTISSA_BITS;
    uint32_t shift = dropped_bits + (uint32_t)(1 - exponent);
    return shift_to_nearest_even((magnitude & (implicit_one - 1)) | implicit_one, TP_MIN(shift, 31));
}

float tp_unsigned_float_to_float(uint32_t bits, uint32_t mantissa_bits)
{
    uint32_t exponent = bits >> mantissa_bits;
    uint32_t widened = bits << (FLOAT_MANTISSA_BITS - mantissa_bits);
    if (exponent == 0)
        return (float)bits * power_of_two(1 - SMALL_BIAS - (int)mantissa_bits);
    if (exponent == SMALL_MAX_EXPONENT)
        return float_of(widened | FLOAT_INFINITY);
    return float_of(widened + ((uint32_t)(FLOAT_BIAS - SMALL_BIAS) << FLOAT_MANTISSA_BITS));
}

uint32_t tp_float_to_unsigned_float(float value, uint32_t mantissa_bits)
{
    uint32_t magnitude = bits_of(value) & ~FLOAT_SIGN;
    uint32_t narrowed = narrow(magnitude, mantissa_bits);
    if (value < 0.0f)
        return 0;
    /* Vulkan keeps finite values finite in these formats. */
    uint32_t largest = (SMALL_MAX_EXPONENT << mantissa_bits) - 1;
    return magnitude < FLOAT_INFINITY ? TP_MIN(narrowed, largest) : narrowed;
}

uint16_t tp_float_to_half(float value)
{
    uint32_t bits = bits_of(value);
    return (uint16_t)(((bits >> 16) & HALF_SIGN) | narrow(bits & ~FLOAT_SIGN, HALF_MANTISSA_BITS));
}

float tp_half_to_float(uint16_t half)
{
    float magnitude = tp_unsigned_float_to_float(half & ~HALF_SIGN, HALF_MANTISSA_BITS);
    return float_of(bits_of(magnitude) | ((half & HALF_SIGN) << 16));
}

static float shared_unit(int exponent)
{
    return power_of_two(exponent - SMALL_BIAS - SHARED_MANTISSA_BITS);
}

/* The specification's "RGB to Shared Exponent Conversion" rounds ties up. */
static uint32_t shared_mantissa(float value, int exponent)
{
    return (uint32_t)(((double)value / shared_unit(exponent)) + 0.5);
}

uint32_t tp_floats_to_shared_exponent(const float rgb[3])
{
    const uint32_t mantissa_limit = 1u << SHARED_MANTISSA_BITS;
    const float largest = (float)(mantissa_limit - 1) * shared_unit(SMALL_MAX_EXPONENT);
    float clamped[3];
    float brightest = 0.0f;
    for (int channel = 0; channel < 3; channel++) {
        clamped[channel] = tp_clamp_float(rgb[channel], 0.0f, largest);
        brightest = TP_MAX(brightest, clamped[channel]);
    }

    int exponent = (int)(bits_of(brightest) >> FLOAT_MANTISSA_BITS) - FLOAT_BIAS + SMALL_BIAS + 1;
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

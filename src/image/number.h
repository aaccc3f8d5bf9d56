/* Conversions of one channel. They round to nearest, ties to even, and give the same bits on every machine.
 */
#pragma once

#include "util/macros.h"

uint16_t tp_float_to_half(float value);
float tp_half_to_float(uint16_t half);

/* The unsigned floats of B10G11R11 have five bits of exponent and five or six of mantissa. */
uint32_t tp_float_to_unsigned_float(float value, uint32_t mantissa_bits);
float tp_unsigned_float_to_float(uint32_t bits, uint32_t mantissa_bits);

uint32_t tp_floats_to_shared_exponent(const float rgb[3]);
void tp_shared_exponent_to_floats(uint32_t bits, float rgb[3]);

/* NaN gives 0. */
static inline float tp_clamp_float(float value, float low, float high)
{
    if (value > low)
        return value < high ? value : high;
    return value <= low ? low : 0.0f;
}

/* A double this large has no bits for a fraction, so adding it rounds. */
static inline int32_t tp_round_to_even(double value)
{
    const double no_fraction = 0x1.8p52;
    return (int32_t)((value + no_fraction) - no_fraction);
}

/* For up to 24 bits, where the product is exact. */
static inline uint32_t tp_float_to_unorm(float value, uint32_t size_bits)
{
    return (uint32_t)tp_round_to_even((double)tp_clamp_float(value, 0.0f, 1.0f) * ((1 << size_bits) - 1));
}

static inline int32_t tp_float_to_snorm(float value, uint32_t size_bits)
{
    return tp_round_to_even((double)tp_clamp_float(value, -1.0f, 1.0f) * ((1 << (size_bits - 1)) - 1));
}

/* The low bits of a value, as a two's complement number. */
static inline int32_t tp_sign_extend(uint32_t value, uint32_t size_bits)
{
    return (int32_t)(value << (32 - size_bits)) >> (32 - size_bits);
}

/* The linear value of each 8-bit sRGB code. */
extern const float tp_srgb_to_linear[256];
/* The least float that encodes to more than each code. */
extern const float tp_srgb_thresholds[256];
/* The code of N / TP_SRGB_STEPS. Steps are so fine that at most one threshold lies in each. */
#define TP_SRGB_STEPS 4096
extern const uint8_t tp_srgb_step_codes[TP_SRGB_STEPS + 1];

/* The code nearest to the exact encoding. NaN gives 0. */
static inline uint8_t tp_linear_to_srgb(float value)
{
    float clamped = tp_clamp_float(value, 0.0f, 1.0f);
    uint8_t code = tp_srgb_step_codes[(int)(clamped * TP_SRGB_STEPS)];
    return (uint8_t)(code + (clamped >= tp_srgb_thresholds[code]));
}

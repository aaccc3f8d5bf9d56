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
uint32_t tp_float_to_unorm(float value, uint32_t size_bits);
int32_t tp_float_to_snorm(float value, uint32_t size_bits);

/* The linear value of each 8-bit sRGB code. */
extern const float tp_srgb_to_linear[256];
/* The code nearest to the exact encoding. NaN gives 0. */
uint8_t tp_linear_to_srgb(float value);

/* Transcendental functions of F32 values, as IR. Each is within the precision that Vulkan asks for. */
#pragma once

#include "shader/ir/builder.h"

/* Results below the smallest normal number are zero. */
tp_value tp_exp2(struct tp_builder *builder, tp_value x);
tp_value tp_exp(struct tp_builder *builder, tp_value x);

/* Zero and denormals give minus infinity, and negative numbers NaN. */
tp_value tp_log2(struct tp_builder *builder, tp_value x);
tp_value tp_natural_log(struct tp_builder *builder, tp_value x);
/* Cheaper, and always finite: zero gives -127, infinity 128. x must not be negative. */
tp_value tp_log2_finite(struct tp_builder *builder, tp_value x);

/* A negative x counts as zero, except that small whole constant exponents are done by multiplying. */
tp_value tp_pow(struct tp_builder *builder, tp_value x, tp_value y);

tp_value tp_sin(struct tp_builder *builder, tp_value x);
tp_value tp_cos(struct tp_builder *builder, tp_value x);
tp_value tp_tan(struct tp_builder *builder, tp_value x);
tp_value tp_asin(struct tp_builder *builder, tp_value x);
tp_value tp_acos(struct tp_builder *builder, tp_value x);
tp_value tp_atan(struct tp_builder *builder, tp_value x);
tp_value tp_atan2(struct tp_builder *builder, tp_value y, tp_value x);

tp_value tp_sinh(struct tp_builder *builder, tp_value x);
tp_value tp_cosh(struct tp_builder *builder, tp_value x);
tp_value tp_tanh(struct tp_builder *builder, tp_value x);
tp_value tp_asinh(struct tp_builder *builder, tp_value x);
tp_value tp_acosh(struct tp_builder *builder, tp_value x);
tp_value tp_atanh(struct tp_builder *builder, tp_value x);

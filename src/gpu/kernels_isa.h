/* For the files that are built once per instruction set: their prototypes, and the arithmetic that they
 * share. */
#pragma once

#include "gpu/grid.h"
#include "gpu/kernels.h"
#include "util/vector.h"

#define TP_KERNEL_PROTOTYPE(result, name, parameters) result TP_PER_ISA(tp_##name) parameters;
TP_KERNELS(TP_KERNEL_PROTOTYPE)

/*
 * a * b + c * d, held to about 2^30 either way. Integers that wrap are exact whenever the result fits, and an
 * estimate in floats says whether it does, so no 64-bit products are needed.
 */
TP_INLINE tp_ints tp_saturated_dot(tp_ints a, tp_ints b, tp_ints c, tp_ints d)
{
    const tp_floats estimate = tp_to_floats(a) * tp_to_floats(b) + tp_to_floats(c) * tp_to_floats(d);
    const tp_ints limit = (((tp_ints)estimate >> 31) | 1) << 30;
    return tp_choose(tp_less_float(tp_abs_float(estimate), tp_splat_float(0x1p30F)), a * b + c * d, limit);
}

/* A vector of struct tp_box. */
struct tp_boxes {
    tp_ints x0, y0, x1, y1;
};

/* The pixels within `bounds_px` that triangles, given in sub-pixels, may cover. See tp_sample_reach. */
TP_INLINE struct tp_boxes tp_covered_boxes(const tp_ints x[3], const tp_ints y[3], int32_t reach,
                                           struct tp_box bounds_px)
{
    const int32_t to_first = TP_SUBPIXELS / 2 - 1 - reach;
    const int32_t to_last = reach - TP_SUBPIXELS / 2;
    return (struct tp_boxes){
        .x0 =
            tp_max((tp_min(tp_min(x[0], x[1]), x[2]) + to_first) >> TP_SUBPIXEL_BITS, tp_splat(bounds_px.x0)),
        .y0 =
            tp_max((tp_min(tp_min(y[0], y[1]), y[2]) + to_first) >> TP_SUBPIXEL_BITS, tp_splat(bounds_px.y0)),
        .x1 =
            tp_min((tp_max(tp_max(x[0], x[1]), x[2]) + to_last) >> TP_SUBPIXEL_BITS, tp_splat(bounds_px.x1)),
        .y1 =
            tp_min((tp_max(tp_max(y[0], y[1]), y[2]) + to_last) >> TP_SUBPIXEL_BITS, tp_splat(bounds_px.y1)),
    };
}

/* A bit for each. */
TP_INLINE uint32_t tp_empty_boxes(const struct tp_boxes *boxes)
{
    return tp_mask_bits(tp_less(boxes->x1, boxes->x0) | tp_less(boxes->y1, boxes->y0));
}

/* Small helpers that C lacks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define TP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TP_CLAMP(value, low, high) TP_MIN(TP_MAX(value, low), high)
#define TP_INLINE static inline __attribute__((always_inline))
#define TP_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

/* Visits the index of each set bit of a mask of up to 64 bits, lowest first. */
#define TP_FOR_EACH_BIT(index, mask)                                                  \
    for (uint64_t index##_left = (mask), index = 0;                                   \
         index##_left != 0 && ((index) = (uint64_t)__builtin_ctzll(index##_left), 1); \
         index##_left &= index##_left - 1)

static inline uint64_t tp_divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

/* The alignment is a power of two. */
static inline uint64_t tp_align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

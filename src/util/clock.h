/* The time, for durations and timestamps. */
#pragma once

#include <stdint.h>
#include <time.h>

#define TP_NS_PER_S UINT64_C(1000000000)

static inline uint64_t tp_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * TP_NS_PER_S + (uint64_t)now.tv_nsec;
}

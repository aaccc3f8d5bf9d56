/* A budget file: the limits that `tilepipe check` holds a report to. docs/checking.md describes it. */
#pragma once

#include "report/report.h"

/* What a limit can bound. The first ones are the kinds of traffic, read and written. */
enum tp_measure {
    TP_MEASURE_TOTAL = TP_TRAFFIC_COUNT,
    TP_MEASURE_READ,
    TP_MEASURE_WRITTEN,
    TP_MEASURE_FRAGMENTS,
    TP_MEASURE_PARTIAL_RENDERS,
    TP_MEASURE_POWER,
    TP_MEASURE_COUNT,
};

extern const char *const tp_measure_keys[TP_MEASURE_COUNT];

/* One section of the file. `gpu` and `pass` are patterns, in which * stands for any text. */
struct tp_limits {
    const char *name;
    const char *gpu;
    const char *pass;  /* NULL for the whole frame. */
    uint32_t measures; /* A bit for each that has a limit. */
    double most[TP_MEASURE_COUNT];
    struct tp_limits *next;
};

struct tp_acceptance {
    enum tp_finding_kind kind;
    const char *pass;
    struct tp_acceptance *next;
};

struct tp_budget {
    struct tp_arena arena;
    struct tp_limits *limits;
    uint32_t forbidden; /* A bit for each enum tp_finding_kind. */
    bool forbids_all;   /* Kinds of later releases too. */
    struct tp_acceptance *acceptances;
    uint64_t first_frame;
    bool sets_growth;
    double growth_percent;
};

#define TP_DEFAULT_GROWTH_PERCENT 2.0

/* Into a zeroed budget, whose arena the caller frees. False after a message that names the file and the line.
 */
bool tp_budget_load(struct tp_budget *budget, const char *path);

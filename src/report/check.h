/* Holds a report to a budget and to a baseline. */
#pragma once

#include "report/budget.h"

#include <stdio.h>

struct tp_verdict {
    const char *name;
    const char *detail;
    bool passed;
    struct tp_verdict *next;
};

/* All zeros to begin with. Its arena remembers a failure. */
struct tp_verdicts {
    struct tp_arena arena;
    struct tp_verdict *first;
    struct tp_verdict *last;
    size_t count;
    size_t failure_count;
};

/* `baseline` may be NULL. A check that has nothing to look at fails. */
void tp_check(struct tp_verdicts *verdicts, const struct tp_report *report, const struct tp_budget *budget,
              const struct tp_report *baseline);

void tp_verdicts_print(FILE *file, const struct tp_verdicts *verdicts);
/* A tp_output_writer for a struct tp_verdicts. */
bool tp_verdicts_write_junit(FILE *file, const void *contents);

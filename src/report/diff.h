/* Two reports compared: the passes of a frame of each, matched, and the findings that came and went. */
#pragma once

#include "report/report.h"

#include <stdio.h>

enum tp_side {
    TP_BEFORE,
    TP_AFTER,
    TP_SIDE_COUNT,
};

/* Passes that stand for each other. One side has none when they were added or removed, several when merged or
 * split. */
struct tp_match {
    size_t first[TP_SIDE_COUNT]; /* In the diff's `passes`. */
    size_t count[TP_SIDE_COUNT];
    bool has_moved;
};

struct tp_diff {
    struct tp_arena arena;
    const struct tp_report *reports[TP_SIDE_COUNT];
    const struct tp_report_frame *frames[TP_SIDE_COUNT]; /* The typical one of each. */
    size_t gpu_count;                                    /* Of those in both. */
    size_t gpus[TP_MAX_GPUS][TP_SIDE_COUNT];
    /* The passes of each frame, in the order of the matches. */
    size_t pass_count[TP_SIDE_COUNT];
    const struct tp_report_pass **passes[TP_SIDE_COUNT];
    size_t match_count;
    struct tp_match *matches;
};

/* Returns false, after a message, when the reports cannot be compared. The caller frees the arena either way.
 */
bool tp_diff_init(struct tp_diff *diff, const struct tp_report *const reports[TP_SIDE_COUNT],
                  const char *const paths[TP_SIDE_COUNT]);
/* Whether both were made with the same --set overrides. */
bool tp_same_settings(const struct tp_report *first, const struct tp_report *second);

enum tp_diff_form {
    TP_DIFF_TEXT,
    TP_DIFF_MARKDOWN,
    TP_DIFF_HTML,
};

/* Returns false when memory has run out. */
bool tp_diff_print(FILE *file, const struct tp_diff *diff, enum tp_diff_form form);

/* Where a device's frames go: to the journal of `tilepipe run`, or to a report of the driver's own. */
#pragma once

#include "vulkan/accounting/frames.h"

#include <limits.h>

struct tp_frame_output {
    struct tp_request request;
    FILE *journal;   /* NULL when the driver writes the report itself. */
    char *json_path; /* These three may be NULL. */
    char *screenshot_path;
    char *html_path;
    char findings_path[PATH_MAX]; /* Beside the journal. */
    bool wants_views;
    uint64_t pass_count; /* In the driver's own report, and in the file of it. */
    uint64_t saved_pass_count;
};

/* Whether any variable asks for a report. */
bool tp_frame_output_is_wanted(void);
/* False after a message. It is closed either way. */
bool tp_frame_output_open(struct tp_frame_output *output);
/* `entries` is NULL for a frame that is not analysed. False after a message. */
bool tp_frame_output_add(struct tp_frame_output *output, uint64_t index, const struct tp_entry *entries);
/* Replaces the device's findings, which it copies. False after a message. */
bool tp_frame_output_set_findings(struct tp_frame_output *output, const struct tp_findings *findings);
void tp_frame_output_close(struct tp_frame_output *output);

/*
 * How frames get from the driver to `tilepipe run`. Each device appends its frames to a file of its own in a
 * folder that the command made, so a crash loses no finished frame and processes never overwrite each other.
 */
#pragma once

#include "report/report.h"

#include <stdio.h>

/* Names that folder in the program's environment. */
#define TP_JOURNAL_VARIABLE "TILEPIPE_JOURNAL"
/* The file in it that holds the latest screenshot. */
#define TP_JOURNAL_PICTURE "screenshot.png"

/* Starts the next device's file. NULL, with errno set, when it cannot. */
FILE *tp_journal_open(const char *folder, const char *program);
/* Records that `frame_count` frames have ended. `frame` is the last of them, or NULL if it is not analysed.
 */
bool tp_journal_append(FILE *journal, uint64_t frame_count, const struct tp_report *report,
                       const struct tp_report_frame *frame);

/* Adds every device and every whole frame to a report that has its GPUs. False after a message. */
bool tp_journal_collect(const char *folder, struct tp_report *report);

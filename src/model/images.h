/* The images that join a pass to others, for the report's graph. */
#pragma once

#include "report/report.h"
#include "trace/trace.h"

/* Lists the attachments, then the other images that any pass could write. The arena remembers a failure. */
void tp_list_images(const struct tp_trace_pass *trace, struct tp_arena *arena, struct tp_report_pass *pass);

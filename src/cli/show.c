/* `tilepipe show`: the tables of a saved report. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "report/json.h"
#include "report/table.h"
#include "util/log.h"
#include "util/text.h"

#include <inttypes.h>

struct choice {
    bool names_frame;
    uint64_t frame;
};

static bool take(void *context, size_t flag, const char *value)
{
    struct choice *choice = context;
    choice->names_frame = tp_text_to_count(value, &choice->frame);
    if (!choice->names_frame)
        tp_log("--frame takes the number of a frame, such as 0; not '%s'.", value);
    return choice->names_frame;
}

static const struct tp_flag flags[] = {
    {"--frame", "N", "the frame to show (default: the one of median traffic)"}};

static const struct tp_syntax syntax = {
    .usage = "show REPORT.json [--frame N]",
    .about = "Prints one frame of a report that `tilepipe run --json` saved, with all its passes.",
    .flags = flags,
    .flag_count = TP_COUNT_OF(flags),
    .take = take,
};

static int show(const struct tp_report *report, const struct choice *choice, const char *path)
{
    if (report->frame_count == 0) {
        printf("The report holds no frames: its program drew nothing in the frames that were chosen.\n");
        return 0;
    }
    if (!choice->names_frame) {
        tp_report_print(stdout, report, tp_report_typical_frame(report), false);
        return 0;
    }
    /* Each device counts its own frames. */
    size_t shown = 0;
    for (size_t index = 0; index < report->frame_count; index++) {
        if (report->frames[index].index != choice->frame)
            continue;
        fputs(shown++ > 0 ? "\n" : "", stdout);
        tp_report_print(stdout, report, &report->frames[index], false);
    }
    if (shown > 0)
        return 0;
    tp_log("%s does not hold frame %" PRIu64 ": run the program again with --frames %" PRIu64 ".", path,
           choice->frame, choice->frame);
    return TP_EXIT_MISUSE;
}

int tp_command_show(int argument_count, char **arguments)
{
    struct choice choice = {0};
    const struct tp_operands operands = tp_arguments_read(&syntax, argument_count, arguments, &choice);
    if (operands.stops)
        return operands.status;
    if (operands.count != 1)
        return tp_misuse(&syntax, "name one report");

    struct tp_report report = {0};
    const char *path = operands.words[0];
    const int status = tp_report_load(&report, path) ? show(&report, &choice, path) : TP_EXIT_MISUSE;
    tp_report_free(&report);
    return status;
}

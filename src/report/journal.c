/* A journal's lines are: the count of frames so far, at a fixed width; the program; the analysed frames. */
#include "report/journal.h"

#include "report/json.h"
#include "util/log.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_FORMAT "%020" PRIu64 "\n"

static FILE *open_numbered(const char *folder, uint32_t number, const char *mode)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%" PRIu32 ".journal", folder, number);
    return fopen(path, mode);
}

FILE *tp_journal_open(const char *folder, const char *program)
{
    FILE *journal = NULL;
    for (uint32_t number = 0; !journal; number++) {
        journal = open_numbered(folder, number, "wxe");
        if (!journal && errno != EEXIST)
            return NULL;
    }
    fprintf(journal, COUNT_FORMAT "%.*s\n", UINT64_C(0), (int)strcspn(program, "\n"), program);
    fflush(journal);
    return journal;
}

bool tp_journal_append(FILE *journal, uint64_t frame_count, const struct tp_report *report,
                       const struct tp_report_frame *frame)
{
    if (fseek(journal, 0, SEEK_SET) != 0 || fprintf(journal, COUNT_FORMAT, frame_count) < 0)
        return false;
    if (frame && (fseek(journal, 0, SEEK_END) != 0 || !tp_frame_write_line(journal, report, frame)))
        return false;
    return fflush(journal) == 0;
}

struct line {
    char *text;
    size_t capacity_B;
};

/* A line without its end is one that a crash cut short. */
static bool read_whole_line(FILE *journal, struct line *line)
{
    const ssize_t length = getline(&line->text, &line->capacity_B, journal);
    if (length <= 0 || line->text[length - 1] != '\n')
        return false;
    line->text[length - 1] = '\0';
    return true;
}

static bool collect_device(FILE *journal, struct tp_report *report, struct line *line)
{
    uint64_t frame_count = 0;
    if (!read_whole_line(journal, line) || !tp_text_to_count(line->text, &frame_count) ||
        !read_whole_line(journal, line))
        return true;
    struct tp_report_device *device = tp_report_add_device(report);
    if (!device) {
        tp_log("there is not enough memory for the report");
        return false;
    }
    device->program = tp_text_copy(&report->arena, line->text);
    device->frame_count = frame_count;
    while (read_whole_line(journal, line)) {
        if (!tp_frame_read_line(report, line->text, (uint32_t)report->device_count - 1,
                                "the driver's output"))
            return false;
    }
    return true;
}

bool tp_journal_collect(const char *folder, struct tp_report *report)
{
    struct line line = {0};
    bool collected = true;
    for (uint32_t number = 0; collected; number++) {
        FILE *journal = open_numbered(folder, number, "re");
        if (!journal)
            break;
        collected = collect_device(journal, report, &line);
        fclose(journal);
    }
    free(line.text);
    return collected;
}

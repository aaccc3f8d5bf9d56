/* A journal's lines are: the count of frames so far, at a fixed width; the program; the analysed frames. */
#include "report/journal.h"

#include "report/json.h"
#include "report/output.h"
#include "report/views.h"
#include "util/log.h"
#include "util/text.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT_FORMAT "%020" PRIu64 "\n"

static void name_file(char path[PATH_MAX], const char *folder, uint32_t number, const char *ending)
{
    snprintf(path, PATH_MAX, "%s/%" PRIu32 ".%s", folder, number, ending);
}

static FILE *open_numbered(const char *folder, uint32_t number, const char *ending, const char *mode)
{
    char path[PATH_MAX];
    name_file(path, folder, number, ending);
    return fopen(path, mode);
}

FILE *tp_journal_open(const char *folder, const char *program, char findings_path[PATH_MAX])
{
    FILE *journal = NULL;
    for (uint32_t number = 0; !journal; number++) {
        journal = open_numbered(folder, number, "journal", "wxe");
        if (!journal && errno != EEXIST)
            return NULL;
        name_file(findings_path, folder, number, "findings");
    }
    fprintf(journal, COUNT_FORMAT "%.*s\n", UINT64_C(0), (int)strcspn(program, "\n"), program);
    fflush(journal);
    return journal;
}

struct findings_line {
    const struct tp_report *report;
    const struct tp_findings *findings;
};

static bool write_findings(FILE *file, const void *contents)
{
    const struct findings_line *line = contents;
    return tp_findings_write_line(file, line->report, line->findings);
}

bool tp_journal_replace_findings(const char *findings_path, const struct tp_report *report,
                                 const struct tp_findings *findings)
{
    return tp_output_write(findings_path, write_findings, &(struct findings_line){report, findings});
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

/* A journal that a crash left without its first lines stands for a device that drew nothing. */
static bool collect_device(FILE *journal, uint32_t number, struct tp_report *report, struct line *line)
{
    if (number == report->device_count && !tp_report_add_device(report)) {
        tp_log("there is not enough memory for the report");
        return false;
    }
    struct tp_report_device *device = &report->devices[number];
    const bool has_header = read_whole_line(journal, line) &&
                            tp_text_to_count(line->text, &device->frame_count) &&
                            read_whole_line(journal, line);
    if (!device->program)
        device->program = tp_text_copy(&report->arena, has_header ? line->text : "");
    if (!has_header || (device->collected_B > 0 && fseek(journal, device->collected_B, SEEK_SET) != 0))
        return true;
    while (read_whole_line(journal, line)) {
        if (!tp_frame_read_line(report, line->text, number, "the driver's output"))
            return false;
        device->collected_B = ftell(journal);
    }
    return true;
}

static bool collect_findings(const char *folder, uint32_t number, struct tp_report *report)
{
    FILE *file = open_numbered(folder, number, "findings", "re");
    if (!file)
        return true;
    struct line line = {0};
    const bool collected = !read_whole_line(file, &line) ||
                           tp_findings_read_line(report, line.text, number, "the driver's output");
    free(line.text);
    fclose(file);
    return collected;
}

static int by_device_and_index(const void *first, const void *second)
{
    const struct tp_report_frame *a = first;
    const struct tp_report_frame *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

bool tp_journal_update(const char *folder, struct tp_report *report)
{
    bool collected = true;
    report->findings = (struct tp_findings){0};
    for (uint32_t number = 0; collected; number++) {
        FILE *journal = open_numbered(folder, number, "journal", "re");
        if (!journal)
            break;
        struct line line = {0};
        collected = collect_device(journal, number, report, &line);
        free(line.text);
        fclose(journal);
        collected = collected && collect_findings(folder, number, report);
    }
    if (report->frame_count > 1)
        qsort(report->frames, report->frame_count, sizeof(*report->frames), by_device_and_index);
    tp_rank_findings(report);
    return collected;
}

bool tp_journal_collect(const char *folder, struct tp_report *report)
{
    const bool collected = tp_journal_update(folder, report);
    tp_keep_best_views(report);
    return collected;
}

/* The mark is the folder's sticky bit, which means nothing in a folder of one user. */
void tp_journal_mark_incomplete(const char *folder)
{
    chmod(folder, S_IRWXU | S_ISVTX);
}

bool tp_journal_is_incomplete(const char *folder)
{
    struct stat status;
    return stat(folder, &status) != 0 || (status.st_mode & S_ISVTX);
}

void tp_journal_empty_folder(const char *path, const char *kept)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    const int descriptor = dirfd(folder);
    for (const struct dirent *entry = readdir(folder); entry && descriptor >= 0; entry = readdir(folder)) {
        if (strcmp(entry->d_name, kept) != 0)
            unlinkat(descriptor, entry->d_name, 0);
    }
    closedir(folder);
}

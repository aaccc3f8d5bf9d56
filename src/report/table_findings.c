/* Findings for a terminal. */
#include "report/table.h"
#include "util/text.h"

#include <inttypes.h>

#define BRIEF_FINDING_COUNT 3
#define MAX_LABEL_LENGTH 48
#define MAX_SENTENCE_LENGTH 600

static void print_best_saving(FILE *file, const struct tp_report *report, const struct tp_finding *finding)
{
    size_t best = report->gpu_count;
    double best_rank = 0;
    for (size_t gpu = 0; gpu < report->gpu_count; gpu++) {
        const struct tp_saving *saving = &finding->savings[gpu];
        /* A phone's figure says more than an upper bound's, however large that is. */
        const double rank = ((double)saving->bytes_B + (double)saving->fragments) *
                            (report->gpus[gpu].power_budget_mW > 0 ? 1e9 : 1);
        if (saving->matters && rank > best_rank) {
            best = gpu;
            best_rank = rank;
        }
    }
    if (best == report->gpu_count)
        return;
    const struct tp_saving *saving = &finding->savings[best];
    const double mW = (double)saving->bytes_B * tp_report_rate(report, best, 1).mW;
    fprintf(file, ": saves %.2f MB", (double)saving->bytes_B / 1e6);
    if (mW >= 1)
        fprintf(file, ", %.0f mW", mW);
    if (saving->fragments > 0)
        fprintf(file, ", %" PRId64 " fragments", saving->fragments);
    fputs(" on ", file);
    tp_text_print(file, report->gpus[best].name, MAX_LABEL_LENGTH);
}

static void print_sentence(FILE *file, const char *text)
{
    if (text[0] == '\0')
        return;
    fputs("    ", file);
    tp_text_print(file, text, MAX_SENTENCE_LENGTH);
    fputc('\n', file);
}

static void print_finding(FILE *file, const struct tp_report *report, const struct tp_finding *finding,
                          bool brief)
{
    const struct tp_report_pass *pass = tp_finding_pass(report, finding);
    const bool styled = tp_text_may_style(file);
    fputs(styled ? "\033[1;33m" : "", file);
    tp_text_print(file, finding->id, MAX_LABEL_LENGTH);
    fprintf(file, "%s in pass %" PRIu64 " of frame %" PRIu64 " (", styled ? "\033[0m" : "", finding->pass,
            finding->frame);
    tp_text_print(file, pass ? tp_pass_name(pass) : "?", MAX_LABEL_LENGTH);
    fputs(finding->subject[0] != '\0' ? "; " : "", file);
    tp_text_print(file, finding->subject, MAX_LABEL_LENGTH);
    fputc(')', file);
    print_best_saving(file, report, finding);
    fputc('\n', file);
    if (!brief || finding->change[0] == '\0')
        print_sentence(file, finding->message);
    print_sentence(file, finding->change);
}

void tp_findings_print(FILE *file, const struct tp_report *report, bool brief)
{
    const size_t count = report->findings.count;
    const size_t shown = brief ? TP_MIN(count, BRIEF_FINDING_COUNT) : count;
    fputs(count > 0 ? "\n" : "", file);
    for (size_t index = 0; index < shown; index++)
        print_finding(file, report, &report->findings.items[index], brief);
    if (shown < count)
        fprintf(file,
                "%zu more to change: --html shows them all, as does `tilepipe show` of a --json report.\n",
                count - shown);
}

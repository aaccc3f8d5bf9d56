/* Findings for a terminal. */
#include "report/table.h"
#include "util/text.h"

#include <inttypes.h>

#define BRIEF_FINDING_COUNT 3
#define MAX_LABEL_LENGTH 48
#define MAX_SUBJECT_LENGTH 72
/* Less would be printed as 0.00 MB. */
#define LEAST_PRINTED_B 5000
#define MAX_SENTENCE_LENGTH 600

/* Returns whether it saves anything. */
static bool print_best_saving(FILE *file, const struct tp_report *report, const struct tp_finding *finding)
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
        return false;
    const struct tp_saving *saving = &finding->savings[best];
    const double mW = (double)saving->bytes_B * tp_report_rate(report, best, 1).mW;
    const bool has_bytes = saving->bytes_B >= LEAST_PRINTED_B || saving->fragments <= 0;
    fputs(": saves ", file);
    if (has_bytes)
        fprintf(file, "%.2f MB", (double)saving->bytes_B / 1e6);
    if (has_bytes && mW >= 1)
        fprintf(file, ", %.0f mW", mW);
    if (saving->fragments > 0)
        fprintf(file, "%s%" PRId64 " fragments", has_bytes ? ", " : "", saving->fragments);
    fputs(" on ", file);
    tp_text_print(file, report->gpus[best].name, MAX_LABEL_LENGTH);
    return true;
}

static void print_sentence(FILE *file, const char *text)
{
    fputs("    ", file);
    tp_text_print(file, text, MAX_SENTENCE_LENGTH);
}

static void print_place(FILE *file, const struct tp_report *report, const struct tp_report_frame *frame,
                        const struct tp_finding *finding)
{
    const struct tp_report_pass *shown = tp_finding_pass_in(report, finding, frame);
    const struct tp_report_pass *pass = shown ? shown : tp_finding_pass(report, finding);
    if (!pass)
        fprintf(file, " in frame %" PRIu64 " (", finding->frame);
    else if (shown)
        fprintf(file, " in pass %td (", shown - frame->passes);
    else if (finding->device == frame->device)
        fprintf(file, " in another frame, %" PRIu64 ", pass %" PRIu64 " (", finding->frame, finding->pass);
    else
        fprintf(file, " on device %" PRIu32 ", frame %" PRIu64 ", pass %" PRIu64 " (", finding->device,
                finding->frame, finding->pass);
    tp_text_print(file, pass ? tp_pass_name(pass) : "", MAX_LABEL_LENGTH);
    fputs(pass && finding->subject[0] != '\0' ? "; " : "", file);
    tp_text_print(file, finding->subject, MAX_SUBJECT_LENGTH);
    fputc(')', file);
}

static void print_advice(FILE *file, const struct tp_finding *finding, bool with_evidence)
{
    if (finding->message[0] != '\0' && (with_evidence || finding->change[0] == '\0')) {
        print_sentence(file, finding->message);
        fputc('\n', file);
    }
    if (finding->change[0] == '\0')
        return;
    print_sentence(file, finding->change);
    if (finding->frames_watched > 0)
        fprintf(file, " (%" PRIu64 " frame%s watched.)", finding->frames_watched,
                finding->frames_watched == 1 ? "" : "s");
    fputc('\n', file);
}

void tp_findings_print(FILE *file, const struct tp_report *report, const struct tp_report_frame *frame,
                       bool brief)
{
    const bool styled = tp_text_may_style(file);
    const size_t count = report->findings.count;
    const size_t shown = brief ? TP_MIN(count, BRIEF_FINDING_COUNT) : count;
    fputs(count > 0 ? "\n" : "", file);
    for (size_t index = 0; index < shown; index++) {
        const struct tp_finding *finding = &report->findings.items[index];
        fputs(styled ? "\033[1;33m" : "", file);
        tp_text_print(file, finding->id, MAX_LABEL_LENGTH);
        fputs(styled ? "\033[0m" : "", file);
        print_place(file, report, frame, finding);
        const bool saves = print_best_saving(file, report, finding);
        fputc('\n', file);
        /* With no saving to speak for it, a finding needs its evidence. */
        print_advice(file, finding, !brief || !saves);
    }
    if (shown < count)
        fprintf(file,
                "%zu more to change: --html shows them all, as does `tilepipe show` of a --json report.\n",
                count - shown);
}

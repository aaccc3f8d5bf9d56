/* Any bytes as a budget give an error, or verdicts on a report that cannot steer a terminal. */
#include "fuzz.h"
#include "report/check.h"
#include "report/json.h"

#include <string.h>

static const struct tp_report *shared_report(void)
{
    static struct tp_report report;
    if (report.frame_count == 0)
        FUZZ_REQUIRE(tp_report_load(&report, FUZZ_REPORT_PATH));
    return &report;
}

static void judge(const struct tp_budget *budget)
{
    struct tp_verdicts verdicts = {0};
    tp_check(&verdicts, shared_report(), budget, shared_report());
    FUZZ_REQUIRE(verdicts.count > 0 && verdicts.failure_count <= verdicts.count);

    char *text;
    size_t text_B;
    FILE *file = open_memstream(&text, &text_B);
    FUZZ_REQUIRE(file);
    tp_verdicts_print(file, &verdicts);
    FUZZ_REQUIRE(tp_verdicts_write_junit(file, &verdicts));
    FUZZ_REQUIRE(fclose(file) == 0 && !memchr(text, '\x1b', text_B));
    free(text);
    tp_arena_free(&verdicts.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B)
{
    struct tp_budget budget = {0};
    if (tp_budget_load(&budget, fuzz_file(data, size_B)))
        judge(&budget);
    tp_arena_free(&budget.arena);
    return 0;
}

/* Users' text: UTF-8, terminals, numbers and near misses. */
#include "util/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define REPLACED "\xEF\xBF\xBD"

static void copies_are_well_formed(void **state)
{
    static const char *const cases[][2] = {
        {"a\xC3\xA9\xE2\x82\xAC\xF4\x8F\xBF\xBF", "a\xC3\xA9\xE2\x82\xAC\xF4\x8F\xBF\xBF"},
        {"\x80z", REPLACED "z"},                                   /* A lone continuation. */
        {"\xE2\x82", REPLACED REPLACED},                           /* Cut short. */
        {"\xC0\xAF", REPLACED REPLACED},                           /* Overlong. */
        {"\xED\xA0\x80", REPLACED REPLACED REPLACED},              /* A surrogate. */
        {"\xF4\x90\x80\x80", REPLACED REPLACED REPLACED REPLACED}, /* Past U+10FFFF. */
        {NULL, ""},
    };
    struct tp_arena arena = {0};
    for (size_t index = 0; index < TP_COUNT_OF(cases); index++)
        assert_string_equal(tp_text_copy(&arena, cases[index][0]), cases[index][1]);
    assert_string_equal(tp_text_format(&arena, "%d %s", 7, "\xFF"), "7 " REPLACED);
    tp_arena_free(&arena);
}

static void expect_printed(const char *text, size_t limit, const char *expected)
{
    char *printed = NULL;
    size_t size_B = 0;
    FILE *file = open_memstream(&printed, &size_B);
    assert_non_null(file);
    tp_text_print(file, text, limit);
    assert_int_equal(fclose(file), 0);
    assert_string_equal(printed, expected);
    free(printed);
}

static void printed_text_commands_no_terminal(void **state)
{
    expect_printed("\x1B[2J\n\x7F", SIZE_MAX, "?[2J??");
    expect_printed("x\xC2\x9By\xE2\x80\xA8z\xFF", SIZE_MAX, "x?y?z?");
    expect_printed("\xC3\xA9t\xC3\xA9", 3, "\xC3\xA9t\xC3\xA9");
    expect_printed("\xC3\xA9t\xC3\xA9", 2, "\xC3\xA9t...");
}

static void counts_are_whole_and_in_range(void **state)
{
    uint64_t count = 0;
    assert_true(tp_text_to_count("18_446_744_073_709_551_615", &count));
    assert_int_equal(count, UINT64_MAX);
    static const char *const wrong[] = {"", "_1", "-1", "+1", "1.0", "0x10", "1 ", "18446744073709551616"};
    for (size_t index = 0; index < TP_COUNT_OF(wrong); index++)
        assert_false(tp_text_to_count(wrong[index], &count));
}

static void reals_are_finite(void **state)
{
    double real = 0;
    assert_true(tp_text_to_real("-1.25e2", &real));
    assert_true(real == -125.0);
    static const char *const wrong[] = {"", "1,5", "nan", "inf", "1e999", "2 MB"};
    for (size_t index = 0; index < TP_COUNT_OF(wrong); index++)
        assert_false(tp_text_to_real(wrong[index], &real));
}

static void the_nearest_name_is_suggested(void **state)
{
    static const char *const names[] = {"show", "check", "estimate", "diff"};
    assert_string_equal(tp_text_nearest("CHEKC", names, TP_COUNT_OF(names)), "check");
    assert_string_equal(tp_text_nearest("sow", names, TP_COUNT_OF(names)), "show");
    assert_string_equal(tp_text_nearest("sti", names, TP_COUNT_OF(names)), "estimate");
}

static void trimming_keeps_inner_space(void **state)
{
    assert_string_equal(tp_text_trim((char[]){" \ta b\r\n"}), "a b");
    assert_string_equal(tp_text_trim((char[]){" \r"}), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_are_well_formed),        cmocka_unit_test(printed_text_commands_no_terminal),
        cmocka_unit_test(counts_are_whole_and_in_range), cmocka_unit_test(reals_are_finite),
        cmocka_unit_test(the_nearest_name_is_suggested), cmocka_unit_test(trimming_keeps_inner_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

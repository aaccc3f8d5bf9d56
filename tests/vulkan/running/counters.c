/* Captures the engine's counters from standard error. */
#include "counters.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static FILE *capture;
static int real_error_stream;
static char text[8192];

void counters_begin_capture(void)
{
    capture = tmpfile();
    real_error_stream = dup(STDERR_FILENO);
    assert_true(capture && real_error_stream >= 0 && dup2(fileno(capture), STDERR_FILENO) >= 0);
}

void counters_end_capture(void)
{
    assert_true(dup2(real_error_stream, STDERR_FILENO) >= 0);
    close(real_error_stream);
    memset(text, 0, sizeof(text));
    assert_true(pread(fileno(capture), text, sizeof(text) - 1, 0) > 0);
    fclose(capture);
}

uint64_t counter_of_pass(uint32_t pass, const char *name)
{
    const char *found = strstr(text, name);
    for (uint32_t skipped = 0; found && skipped < pass; skipped++)
        found = strstr(found + 1, name);
    assert_non_null(found);
    return found ? strtoull(found + strlen(name) + strlen("="), NULL, 10) : 0;
}

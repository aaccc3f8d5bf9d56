/* Messages on standard error. */
#include "util/log.h"

#include "util/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tp_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = NULL;
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    va_end(arguments);

    /* Messages quote paths and labels, which must not command the terminal. */
    flockfile(stderr);
    fputs("tilepipe: ", stderr);
    if (!message)
        fputs("out of memory\n", stderr);
    for (char *rest = message; rest;) {
        tp_text_print(stderr, strsep(&rest, "\n"), SIZE_MAX);
        fputc('\n', stderr);
    }
    funlockfile(stderr);
    free(message);
}

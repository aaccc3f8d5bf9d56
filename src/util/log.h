/* Messages for the user. They go to standard error, since standard output belongs to the program. */
#pragma once

#include "util/macros.h"

/* Prints "tilepipe: ", the message and a newline. Thread-safe. */
void tp_log(const char *format, ...) TP_PRINTF(1, 2);

/* Output files that are replaced whole or not at all. */
#pragma once

#include "util/macros.h"

#include <stdio.h>

/* Returns false when it could not write everything. */
typedef bool (*tp_output_writer)(FILE *file, const void *contents);

/* Both return false after a message that names the file and the cause. */
bool tp_output_write(const char *path, tp_output_writer writer, const void *contents);
/* Whether tp_output_write is likely to work, for finding out before a long run. It changes nothing. */
bool tp_output_check(const char *path);
/* Pipes, terminals and the standard streams are written where they are. */
bool tp_output_is_stream(const char *path);

/* Text that comes from users and their programs, made fit for files and terminals. */
#pragma once

#include "util/arena.h"

#include <stdio.h>

/* A copy with U+FFFD for each byte that is not UTF-8. NULL reads as empty; so does a copy that fails. */
const char *tp_text_copy(struct tp_arena *arena, const char *text);

/* Prints up to `limit` characters, with '?' for each that a terminal would obey, and "..." if more follow. */
void tp_text_print(FILE *file, const char *text, size_t limit);

/* Of `count` names, the one that is the fewest edits away from `text`, whatever the letter case. */
const char *tp_text_nearest(const char *text, const char *const *names, size_t count);

/* Reads a whole number that may have its digits grouped by underscores. False if `text` is anything else. */
bool tp_text_to_count(const char *text, uint64_t *count);

/* Reads a number with an optional fraction and exponent, with a decimal point in every locale. */
bool tp_text_to_real(const char *text, double *real);

/* Cuts white space off both ends, in place. */
char *tp_text_trim(char *text);

/* Formats into the arena, as tp_text_copy copies. */
const char *tp_text_format(struct tp_arena *arena, const char *format, ...) TP_PRINTF(2, 3);

/* Whether the file is a terminal whose user has not turned colour off. */
bool tp_text_may_style(FILE *file);

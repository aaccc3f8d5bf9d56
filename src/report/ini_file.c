#include "report/ini_file.h"

#include "util/log.h"
#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <string.h>

#define MAX_LINES 10000
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Gives inih one line without its comment, which is kept, and without the indentation that it takes to
 * continue a value. */
static char *read_line(char *buffer, int size_B, void *context)
{
    struct tp_ini *ini = context;
    if (ini->failed || !fgets(ini->line, sizeof(ini->line), ini->file))
        return NULL;
    snprintf(ini->place, sizeof(ini->place), "%s:%u", ini->path, ++ini->line_number);
    const bool is_whole = strchr(ini->line, '\n') || feof(ini->file);
    const bool is_marked = strncmp(ini->line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0;
    char *text = ini->line + (is_marked ? strlen(BYTE_ORDER_MARK) : 0);

    char *comment = text;
    while (*comment != '\0' && *comment != ';' &&
           !(*comment == '#' && (comment == text || isspace((uint8_t)comment[-1]))))
        comment++;
    ini->comment = *comment != '\0' ? tp_text_trim(comment + 1) : "";
    *comment = '\0';
    text = tp_text_trim(text);
    ini->starts_section |= text[0] == '[';
    if (is_whole && ini->line_number <= MAX_LINES && snprintf(buffer, (size_t)size_B, "%s\n", text) < size_B)
        return buffer;
    tp_log("%s: this must be UTF-8 text of up to %d short lines, and it is not.", ini->place, MAX_LINES);
    ini->failed = true;
    return NULL;
}

static int read_entry(void *context, const char *section, const char *key, const char *value)
{
    struct tp_ini *ini = context;
    ini->failed = !ini->read_entry(ini->context, section, key, value);
    ini->starts_section = false;
    return !ini->failed;
}

bool tp_ini_read(struct tp_ini *ini)
{
    const int bad_line = ini_parse_stream(read_line, ini, read_entry, ini);
    if (ini->failed)
        return false;
    if (ferror(ini->file))
        tp_log("cannot read %s: %s", ini->path, strerror(errno));
    else if (bad_line != 0)
        tp_log("%s:%d: expected KEY = VALUE, a [section] or a comment.", ini->path, bad_line);
    return !ferror(ini->file) && bad_line == 0;
}

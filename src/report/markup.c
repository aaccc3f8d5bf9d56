/* Keeps text harmless in XML and Markdown. */
#include "report/markup.h"

#include <string.h>

/* Control characters, which XML does not allow even as references, and the two that it singles out. */
static size_t forbidden_length(const char *text)
{
    const unsigned char first = (unsigned char)text[0];
    if (first < ' ' || first == 0x7f)
        return 1;
    if (first == 0xc2 && (unsigned char)text[1] < 0xa0)
        return 2;
    return strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0 ? 3 : 0;
}

/* Both languages read a numeric reference as the plain character. */
static void print_escaped(FILE *file, const char *text, const char *special)
{
    while (*text != '\0') {
        const size_t forbidden = forbidden_length(text);
        if (forbidden > 0)
            fputc('?', file);
        else if (strchr(special, *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
        text += forbidden > 0 ? forbidden : 1;
    }
}

void tp_xml_print(FILE *file, const char *text)
{
    print_escaped(file, text, "&<>\"'");
}

void tp_markdown_print(FILE *file, const char *text)
{
    print_escaped(file, text, "&<>\\`*_[]|~#!$@");
}

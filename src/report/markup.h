/* Users' text inside HTML, XML and Markdown, where it must stay text. It is valid UTF-8 already. */
#pragma once

#include <stdio.h>

/* For the contents of an element, or of an attribute in double quotes. */
void tp_xml_print(FILE *file, const char *text);
/* For a paragraph or a table's cell. */
void tp_markdown_print(FILE *file, const char *text);

/* Web pages of one file each, which need no network. */
#pragma once

#include "report/report.h"
#include "util/embedded.h"

#include <stdio.h>

/* Returns false after a message. */
bool tp_report_save_html(const struct tp_report *report, const char *path);

/* Everything up to the body's contents, with the style that all pages share. */
void tp_html_begin(FILE *file, const char *title);

/* The files of page/, built in. The scripts are in the order in which they run. */
extern const struct tp_embedded_file tp_page_styles[];
extern const struct tp_embedded_file tp_page_scripts[];
extern const size_t tp_page_script_count;

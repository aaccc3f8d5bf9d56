/* Web pages of one file each, which need no network. */
#pragma once

#include "report/report.h"

#include <stdio.h>

/* Returns false after a message. */
bool tp_report_save_html(const struct tp_report *report, const char *path);

/* Everything up to the body's contents, with the style that all pages share. */
void tp_html_begin(FILE *file, const char *title);

/* The files of page/, built in. */
extern const char tp_page_style_css[];
extern const char tp_page_common_js[];
extern const char tp_page_findings_js[];
extern const char tp_page_graph_js[];
extern const char tp_page_pass_js[];
extern const char tp_page_report_js[];

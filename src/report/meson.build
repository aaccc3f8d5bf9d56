page_files = files('page/common.js', 'page/findings.js', 'page/graph.js', 'page/pass.js',
                   'page/report.js', 'page/style.css')
page_source = custom_target('page', input: ['page/embed.py', page_files], output: 'page.c',
                            command: [python, '@INPUT0@', '@OUTPUT@', page_files])

report_sources = files(
    'budget.c', 'check.c', 'diff.c', 'diff_print.c', 'estimate.c', 'grid.c', 'html.c', 'ini_file.c', 'journal.c',
    'json_read.c', 'json_write.c', 'markup.c', 'output.c', 'picture.c', 'report.c', 'table.c',
    'table_findings.c', 'timeline.c', 'views.c',
)
# The C library's resolver has its base-64 encoder.
report_libraries = [util_dep, dependency('jansson'), dependency('libpng'), dependency('inih'),
                    cc.find_library('resolv')]
report_library = static_library('report', report_sources, page_source,
                                include_directories: source_root, dependencies: report_libraries)
report_dep = declare_dependency(link_with: report_library, include_directories: source_root,
                                dependencies: report_libraries)

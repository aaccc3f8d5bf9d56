report_libraries = [util_dep, dependency('jansson'), dependency('libpng')]
report_library = static_library('report',
                                files('estimate.c', 'journal.c', 'json_read.c', 'json_write.c', 'output.c', 'picture.c',
                                      'report.c', 'table.c'),
                                include_directories: source_root, dependencies: report_libraries)
report_dep = declare_dependency(link_with: report_library, include_directories: source_root,
                                dependencies: report_libraries)

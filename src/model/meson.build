model_dep = declare_dependency(include_directories: source_root, dependencies: [trace_dep, image_dep, report_dep])

gpu_dep = declare_dependency(include_directories: source_root, dependencies: [shader_dep, trace_dep])

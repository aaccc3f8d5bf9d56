image_dep = declare_dependency(include_directories: source_root, dependencies: [util_dep, khronos])

shader_dep = declare_dependency(include_directories: source_root, dependencies: [image_dep])

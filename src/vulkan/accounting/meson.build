vulkan_sources += files('accounting.c', 'frames.c', 'output.c')
vulkan_dependencies += model_dep

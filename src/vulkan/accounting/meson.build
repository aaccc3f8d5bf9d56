frame_sources = files('frames.c')
vulkan_sources += files('accounting.c', 'output.c', 'pictures.c') + frame_sources
vulkan_dependencies += model_dep

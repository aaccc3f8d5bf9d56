frame_sources = files('frames.c')
vulkan_sources += files('accounting.c', 'watch.c', 'output.c', 'pictures.c') + frame_sources
vulkan_dependencies += advice_dep

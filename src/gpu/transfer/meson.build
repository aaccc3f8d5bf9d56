gpu_sources += files('blit.c', 'clear.c', 'copy.c', 'region.c', 'resolve.c')

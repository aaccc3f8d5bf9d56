gpu_sources += files('blit.c', 'blit_code.c', 'clear.c', 'copy.c', 'region.c', 'resolve.c')

gpu_sources += files('dispatch.c', 'lower.c')

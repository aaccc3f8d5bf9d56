shader_sources += files('../texture.c')

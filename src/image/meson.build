astcenc = meson.get_compiler('cpp').find_library('astcenc', has_headers: 'astcenc.h')
srgb_tables = custom_target('srgb_tables', input: 'srgb_tables.py', output: 'srgb_tables.c',
                            command: [python, '@INPUT@', '@OUTPUT@'])
image_sources = files(
    'codec/astc.cpp',
    'codec/bc6h.c',
    'codec/bc7.c',
    'codec/bptc.c',
    'codec/etc2.c',
    'codec/s3tc.c',
    'decode.c',
    'format.c',
    'image.c',
    'number.c',
    'pack.c',
    'resolve.c',
)
image_library = static_library('image', image_sources, srgb_tables, gnu_symbol_visibility: 'hidden',
                               dependencies: [util_dep, khronos, astcenc])
image_dep = declare_dependency(link_with: image_library, dependencies: [util_dep, khronos])

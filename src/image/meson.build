srgb_tables = custom_target('srgb_tables', input: 'srgb_tables.py', output: 'srgb_tables.c',
                            command: [python, '@INPUT@', '@OUTPUT@'])
image_library = static_library('image',
                               files('format.c', 'image.c', 'number.c', 'pack.c', 'resolve.c'), srgb_tables,
                               dependencies: [util_dep, khronos])
image_dep = declare_dependency(link_with: image_library, dependencies: [util_dep, khronos])

vulkan_api = custom_target('vulkan_api',
                           input: ['registry/generate.py', vk_xml, 'offered.txt'],
                           output: ['api.h', 'api.c'],
                           depend_files: 'registry/registry.py',
                           command: [python, '-B', '@INPUT@', '@OUTPUT@'])

vulkan_sources = files(
    'object.c',
    'private_data.c',
    'registry/tables.c',
)
vulkan_dependencies = [gpu_dep, xxhash]

subdir('command')
subdir('pipeline')
subdir('wsi')

# The driver's own copy of LLVM must neither be seen by the program nor bind to another, and it is C++. The
# library stays loaded, since LLVM leaves exit handlers behind.
driver = shared_module('vulkan_tilepipe', vulkan_sources, vulkan_api,
                       dependencies: vulkan_dependencies,
                       implicit_include_directories: false,
                       link_language: 'cpp',
                       link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
                                   '-Wl,-Bsymbolic', '-Wl,-z,nodelete', '-Wl,--gc-sections'],
                       link_depends: 'exports.map')

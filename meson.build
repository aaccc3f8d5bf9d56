project('tilepipe', 'c', 'cpp',
        version: '0.1.0',
        license: 'MIT',
        meson_version: '>= 1.0',
        default_options: ['c_std=gnu17', 'buildtype=debugoptimized', 'warning_level=2'])

cc = meson.get_compiler('c')
python = find_program('python3')

# Contraction is off so that every instruction set rounds alike.
add_project_arguments('-D_GNU_SOURCE', '-ffp-contract=off', '-fno-math-errno', '-fvisibility=hidden',
                      '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wshadow', '-Wvla', '-Wundef',
                      '-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wno-psabi',
                      '-DTP_VERSION="@0@"'.format(meson.project_version()),
                      language: 'c')

khronos_prefix = get_option('khronos_prefix')
khronos = declare_dependency(compile_args: ['-isystem', khronos_prefix / 'include'])
vk_xml = khronos_prefix / 'share/vulkan/registry/vk.xml'

threads = dependency('threads')
libm = cc.find_library('m')
xxhash = dependency('libxxhash')
source_root = include_directories('src')

subdir('src/util')
subdir('src/image')
subdir('src/trace')
subdir('src/shader')
subdir('src/gpu')
subdir('src/report')
subdir('src/model')
subdir('src/vulkan')
driver_manifest = configure_file(input: 'src/vulkan/icd.json.in', output: 'tilepipe_icd.json',
                                 configuration: {'LIBRARY_PATH': driver.full_path()})
subdir('src/cli')
subdir('examples')
subdir('bench')
subdir('tests')

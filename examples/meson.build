# One folder for each program: its C files, then its shaders.
example_sources = {
  'forward': [['forward.c'], ['foliage.frag']],
  'layers': [['layers.c'], ['layer.vert', 'layer.frag']],
  'reduction': [['reduction.c'], ['reduction.comp']],
}
common_sources = [
  ['app.c', 'field.c', 'mesh.c', 'options.c', 'pass.c', 'picture.c', 'pipeline.c', 'resources.c', 'texture.c',
   'vectors.c', 'window.c'],
  ['lit.frag', 'object.vert', 'screen.vert'],
]

examples = []
wanted = get_option('examples')
tools_prefix = get_option('tools_prefix') == '' ? '/usr' : get_option('tools_prefix')
glslang = find_program(tools_prefix / 'bin/glslang', 'glslang', required: wanted)
example_libraries = [cc.find_library('vulkan', required: wanted), dependency('xcb', required: wanted),
                     dependency('libpng', required: wanted)]
foreach need : example_libraries + [glslang]
  if not need.found()
    subdir_done()
  endif
endforeach

compile_glsl = [glslang, '--quiet', '--target-env', 'vulkan1.1', '-I' + meson.current_source_dir()]

example_files = {}
foreach folder, sources : example_sources + {'common': common_sources}
  folder_files = []
  foreach source : sources[0]
    folder_files += files(folder / source)
  endforeach
  foreach shader : sources[1]
    folder_files += custom_target(input: folder / shader, output: shader + '.h', depfile: shader + '.d',
                                  command: [compile_glsl, '--vn', shader.underscorify(), '--depfile', '@DEPFILE@',
                                            '-o', '@OUTPUT@', '@INPUT@'])
  endforeach
  example_files += {folder: folder_files}
endforeach

example_dependencies = example_libraries + [khronos, libm]
example_common = static_library('example_common', example_files['common'], dependencies: example_dependencies)
foreach name : example_sources.keys()
  examples += executable(name, example_files[name], link_with: example_common, dependencies: example_dependencies)
endforeach
alias_target('all-examples', examples)

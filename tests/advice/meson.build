advice_shaders = []
foreach shader : ['box.vert', 'count.comp', 'cutout.frag', 'input.frag', 'paint.frag', 'sample.frag', 'sample.vert',
                  'shader_depth.frag', 'stamp.comp', 'three_targets.frag']
  advice_shaders += custom_target('advice ' + shader, input: shader, output: shader + '.h', depend_files: 'push.glsl',
                                  command: [compile_glsl, '--vn', shader.underscorify(), '-o', '@OUTPUT@', '@INPUT@'])
endforeach
advice_scenes = executable('scenes', 'rig.c', 'scenes.c', advice_shaders,
                           include_directories: include_directories('../../examples'),
                           link_with: example_common, dependencies: example_dependencies)

foreach group : ['Scenes', 'Watching', 'Demo']
  test('findings ' + group.to_lower(), python, args: [files('test_findings.py'), group],
       env: cli_test_env + {'PYTHONPATH': meson.project_source_root() / 'tests/cli'},
       depends: examples + [advice_scenes, command, driver], suite: 'advice', timeout: 600)
endforeach

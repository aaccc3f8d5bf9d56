random_pass = executable('random_pass', 'random_pass.c',
                         include_directories: include_directories('../../examples', '../shader/spirv'),
                         link_with: example_common, dependencies: example_dependencies)
reliability_environment = spirv_test_environment + example_test_env + {
  'RANDOM_PASS': random_pass.full_path(),
  'TEST_SANITIZERS': get_option('b_sanitize'),
  'PYTHONPATH': ':'.join([meson.current_source_dir() / '../examples', meson.current_source_dir() / '../shader/spirv']),
}
foreach subject : ['file_limits', 'hostile_shaders', 'random_passes', 'shader_limits']
  test(subject, python, args: files('test_' + subject + '.py'), env: reliability_environment,
       depends: [command, dispatch, random_pass, driver], suite: 'reliability', timeout: 600)
endforeach

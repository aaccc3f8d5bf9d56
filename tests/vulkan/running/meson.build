tally_shaders = []
foreach shader : ['tally.comp', 'tally.frag', 'tally.vert']
    tally_shaders += custom_target(input: shader, output: shader + '.h',
                                   command: [compile_glsl, '--vn', shader.underscorify(), '-o', '@OUTPUT@', '@INPUT@'])
endforeach

test('running commands',
     executable('commands_test', 'commands_test.c', tally_shaders,
                include_directories: include_directories('../../../examples'),
                link_with: example_common, dependencies: [example_dependencies, cmocka]),
     env: vulkan_test_env,
     depends: driver, suite: 'vulkan')

tile_test_shaders = []
foreach shader : ['add_neighbor.frag', 'arguments.comp', 'blocks.comp', 'corners.comp', 'depth.comp',
                  'pattern.frag', 'place.comp', 'samples.comp', 'samples.frag']
    tile_test_shaders += custom_target(input: shader, output: shader + '.h', depend_files: 'common.glsl',
                                       command: [compile_glsl, '--vn', shader.underscorify(),
                                                 '-o', '@OUTPUT@', '@INPUT@'])
endforeach
tile_shading_test = executable('test_tile_shading', 'test_tile_shading.c', tile_test_shaders,
                               include_directories: include_directories('../../../examples'),
                               link_with: example_common, dependencies: [example_dependencies, cmocka])

foreach name, variables : {
    'on one thread': {'TILEPIPE_THREADS': '1', 'TILEPIPE_DEBUG': 'compile'},
    'with partial renders': {'TILEPIPE_THREADS': '3', 'TILEPIPE_PARAMETER_BUFFER_B': '1'},
    'unspecialised': {'TILEPIPE_ISA': 'baseline', 'TILEPIPE_DEBUG': 'general,validate'},
}
    test('tile shading ' + name, tile_shading_test, env: vulkan_test_env + variables, depends: driver,
         suite: 'vulkan')
endforeach
test('tile shading while analysed', command, args: ['run', '--gpu', 'all', '--frames', 'all', '--', tile_shading_test],
     env: vulkan_test_env, depends: driver, suite: 'vulkan')

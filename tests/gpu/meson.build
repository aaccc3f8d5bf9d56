test('tessellator',
     executable('test_tessellator', 'test_tessellator.c', objects: gpu_library.extract_objects('geometry/tessellator.c'),
                dependencies: [image_dep, cmocka]),
     suite: 'gpu')

scene_shaders = []
foreach shader : ['scene.comp', 'scene.frag', 'scene.vert']
  scene_shaders += custom_target(input: shader, output: shader + '.h',
                                 command: [compile_glsl, '--vn', shader.underscorify(), '-o', '@OUTPUT@', '@INPUT@'])
endforeach
scene_dep = declare_dependency(
    link_with: static_library('scene', 'scene.c', scene_shaders, dependencies: vulkan_fixture_dep),
    dependencies: [vulkan_fixture_dep, threads, libm, dependency('dl')])
guest_test = {'suite': 'guest', 'timeout': 600}
compiling_env = vulkan_test_env + {'TILEPIPE_DEBUG': 'nocache', 'TILEPIPE_THREADS': '3'}

test('endurance', executable('test_endurance', 'test_endurance.c', dependencies: scene_dep),
     env: vulkan_test_env, depends: driver, kwargs: guest_test)
test('threads', executable('test_threads', 'test_threads.c', dependencies: scene_dep),
     env: compiling_env + {'TSAN_OPTIONS': 'suppressions=' + meson.current_source_dir() / 'tsan.supp'},
     depends: driver, kwargs: guest_test)

# Only this test has this cache, and cannot write to it.
test('host', executable('test_host', 'test_host.c', dependencies: scene_dep),
     args: [driver, run_command(llvm_config, '--libdir', check: true).stdout().strip() / 'libLLVM.so'],
     env: compiling_env + ignoring_leaks + {'TILEPIPE_CACHE_DIR': meson.current_build_dir() / 'unwritten'},
     kwargs: guest_test)

# The driver's own code is linked first by itself, so that its allocations are redirected and LLVM's are not.
wrapped = []
foreach name : ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'free', 'mmap64', 'munmap', 'pthread_create']
  wrapped += '-Wl,--wrap=' + name
endforeach
wrapped_code = custom_target(
    input: [driver.extract_all_objects(recursive: false), gpu_library, shader_library, model_library, report_library,
            trace_library, image_library, util_library],
    output: 'wrapped.o',
    command: [cc.cmd_array(), '-r', '-nostdlib', wrapped, '-o', '@OUTPUT@',
              '-Wl,--start-group', '@INPUT@', '-Wl,--end-group'])
faulty_driver = shared_library('faulty_driver', 'faults.c', wrapped_code, kwargs: driver_linking)
configure_file(input: '../../../src/vulkan/icd.json.in', output: 'faulty_icd.json',
               configuration: {'LIBRARY_PATH': faulty_driver.full_path()})
test_faults = executable('test_faults', 'test_faults.c', dependencies: scene_dep)
faulty_env = vulkan_test_env + {'VK_DRIVER_FILES': meson.current_build_dir() / 'faulty_icd.json',
                                'TILEPIPE_THREADS': '2'}
test('faults', test_faults, args: faulty_driver, env: faulty_env, kwargs: guest_test)
test('faults while compiling', test_faults, args: faulty_driver, env: faulty_env + {'TILEPIPE_DEBUG': 'nocache'},
     kwargs: guest_test)
test('faults with a report', test_faults, args: faulty_driver, kwargs: guest_test,
     env: faulty_env + {'TILEPIPE_JSON': meson.current_build_dir() / 'faults.json', 'TILEPIPE_FRAMES': 'all'})

shader_sources += files('program.c', 'translate.c')

interpreter_libraries = []
foreach name, flags : instruction_sets
  interpreter_libraries += static_library('interpreter_' + name, 'general.c', 'memory.c', 'steps.c',
                                          c_args: flags + vectorize + ['-fno-trapping-math'],
                                          include_directories: source_root, dependencies: khronos)
endforeach

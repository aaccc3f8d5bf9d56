shader_sources = files(
  'ir/builder.c',
  'ir/evaluate.c',
  'ir/ir.c',
  'ir/print.c',
  'ir/simplify.c',
  'ir/validate.c',
)
subdir('spirv')
subdir('lower')

shader_library = static_library('shader', shader_sources, dependencies: [image_dep, xxhash])
shader_dep = declare_dependency(link_with: shader_library, dependencies: [image_dep, xxhash])

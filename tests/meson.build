cmocka = dependency('cmocka', required: false, disabler: true)

subdir('util')
subdir('image')
subdir('shader')
subdir('gpu')
subdir('model')
subdir('vulkan')
subdir('examples')

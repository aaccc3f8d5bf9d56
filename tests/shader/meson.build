subdir('lower')
if examples.length() > 0
  subdir('spirv')
endif
subdir('compiler')

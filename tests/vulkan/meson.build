subdir('command')

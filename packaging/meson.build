# The installed manifest names the driver from its own folder, so the whole prefix can be moved.
driver_from_manifest = run_command(relative_path, driver_folder, manifest_folder, check: true).stdout().strip()
configure_file(input: '../src/vulkan/icd.json.in', output: 'tilepipe_icd.json', install_dir: manifest_folder,
               configuration: {'LIBRARY_PATH': driver_from_manifest / 'libvulkan_tilepipe.so'})

data_folder = get_option('datadir')
install_data('../LICENSE', 'NOTICE', install_dir: data_folder / 'doc/tilepipe')

if meson.can_run_host_binaries()
  manual = custom_target('manual', input: ['describe_command.py', command, 'tilepipe.1.in'],
                         output: ['tilepipe.1', 'tilepipe', '_tilepipe', 'tilepipe.fish'],
                         command: [python, '@INPUT@', '@OUTDIR@'],
                         install: true,
                         install_dir: [get_option('mandir') / 'man1', data_folder / 'bash-completion/completions',
                                       data_folder / 'zsh/site-functions', data_folder / 'fish/vendor_completions.d'])
endif

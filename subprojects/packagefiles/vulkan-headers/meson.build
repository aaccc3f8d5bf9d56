project('vulkan-headers')
root = meson.current_source_dir()

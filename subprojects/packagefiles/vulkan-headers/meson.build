project('vulkan-headers')
root = meson.current_source_dir()
vk_xml = files('registry/vk.xml')[0]

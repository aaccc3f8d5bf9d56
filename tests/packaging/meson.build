mock_gpu = shared_module('mock_gpu', 'mock_gpu.c', dependencies: khronos)
list_devices = executable('list_devices', 'list_devices.c', dependencies: [khronos, vulkan_loader])
test('install', python,
     args: [files('test_install.py'), meson.project_build_root(), list_devices, mock_gpu, examples[0]],
     depends: [driver, command, manual], suite: 'project', timeout: 120)

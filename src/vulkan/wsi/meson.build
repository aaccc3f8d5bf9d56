vulkan_sources += files('headless.c', 'present.c', 'surface.c', 'swapchain.c', 'wayland.c', 'x11.c')
vulkan_dependencies += [dependency('xcb'), dependency('xcb-shm'), dependency('x11-xcb'),
                        dependency('wayland-client')]

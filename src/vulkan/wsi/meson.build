vulkan_dependencies += [dependency('xcb'), dependency('xcb-shm'), dependency('x11-xcb'),
                        dependency('wayland-client')]

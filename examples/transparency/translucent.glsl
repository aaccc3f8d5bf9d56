// The lit material as a packed colour, more opaque along its veins.
#include "common/display.glsl"
#include "common/material.glsl"

uint shade_translucent()
{
    Surface surface = read_material(uv);
    return packUnorm4x8(vec4(to_display(2.0 * light_surface(surface)), 0.5 + 0.5 * surface.metalness));
}

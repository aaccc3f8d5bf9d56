// The lit material with glowing veins, far brighter than a display can show.
#include "common/material.glsl"

const float GLOW = 8.0;

vec4 shade_bright()
{
    Surface surface = read_material(uv);
    return vec4(light_surface(surface) + GLOW * surface.metalness * surface.metalness * surface.color, 1.0);
}

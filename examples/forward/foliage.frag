// The lit material, cut out by its alpha.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/display.glsl"
#include "common/material.glsl"

layout(location = 0) out vec4 color;

void main()
{
    Surface surface = read_material(uv);
    if (surface.alpha < 0.5)
        discard;
    color = vec4(to_display(light_surface(surface)), 1.0);
}

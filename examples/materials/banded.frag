// The lit material with bands across it. Each value of the constant gives different code.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/display.glsl"
#include "common/material.glsl"

layout(constant_id = 0) const uint MATERIAL = 0u;

layout(location = 0) out vec4 color;

void main()
{
    Surface surface = read_material(uv);
    surface.color *= 0.7 + 0.3 * sin((4.0 + 0.05 * float(MATERIAL)) * uv.y);
    color = vec4(to_display(light_surface(surface)), 1.0);
}

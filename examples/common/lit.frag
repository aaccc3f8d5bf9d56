// Three trilinear maps and four GGX lights.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/display.glsl"
#include "common/material.glsl"

layout(location = 0) out vec4 color;

void main()
{
    color = vec4(to_display(light_surface(read_material(uv))), 1.0);
}

// Writes the material to the G-buffer.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/material.glsl"

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_normal;
layout(location = 2) out vec4 out_finish;
layout(location = 3) out vec4 out_glow;

void main()
{
    Surface surface = read_material(uv);
    out_color = vec4(surface.color, 1.0);
    out_normal = vec4(0.5 * surface.normal + 0.5, 0.0);
    out_finish = vec4(surface.roughness, surface.metalness, surface.occlusion, 0.0);
    out_glow = vec4(0.5 * surface.metalness * surface.color, 0.0);
}

// Writes the material, and the distance along the view, in 12 bytes.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/material.glsl"

layout(location = 0) out vec4 color_and_metalness;
layout(location = 1) out vec4 normal_and_roughness;
layout(location = 2) out float distance_away;

void main()
{
    Surface surface = read_material(uv);
    color_and_metalness = vec4(surface.color, surface.metalness);
    normal_and_roughness = vec4(0.5 * surface.normal + 0.5, surface.roughness);
    distance_away = 1.0 / gl_FragCoord.w;
}

// Fills two colour attachments, and depth, with noise.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "bandwidth/noise.glsl"

layout(location = 0) out vec4 albedo;
layout(location = 1) out vec4 normal;

void main()
{
    albedo = noise_color(0u);
    normal = noise_color(1u);
    gl_FragDepth = noise_depth();
}

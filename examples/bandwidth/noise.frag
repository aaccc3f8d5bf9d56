// Fills one colour attachment, and depth, with noise.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "bandwidth/noise.glsl"

layout(location = 0) out vec4 color;

void main()
{
    color = noise_color(0u);
    gl_FragDepth = noise_depth();
}

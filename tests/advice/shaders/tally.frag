// Noise, and a mark in a buffer.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(binding = 0) buffer Marks { uint mark; };
layout(location = 0) out vec4 color;

void main()
{
    mark = 1;
    color = paint(gl_FragCoord.xy);
}

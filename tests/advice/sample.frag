// The mean of a pixel and one to its right.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(binding = 0) uniform sampler2D source;
layout(location = 0) out vec4 color;

void main()
{
    ivec2 at = ivec2(gl_FragCoord.xy);
    ivec2 beside = ivec2(min(at.x + push.reach_px, textureSize(source, 0).x - 1), at.y);
    color = 0.5 * (texelFetch(source, at, 0) + texelFetch(source, beside, 0));
}

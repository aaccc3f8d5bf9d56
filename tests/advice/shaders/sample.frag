// The mean of a pixel, and of one to its right in another image or the same.
#version 450
#extension GL_EXT_multiview : require
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(binding = 0) uniform sampler2DArray source;
layout(binding = 1) uniform sampler2DArray other;
layout(location = 0) out vec4 color;

void main()
{
    ivec3 at = ivec3(gl_FragCoord.xy, gl_ViewIndex);
    ivec3 beside = ivec3(min(at.x + push.reach_px, push.area_px.x + push.area_px.z - 1), at.yz);
    color = 0.5 * (texelFetch(source, at, 0) + texelFetch(other, beside, 0));
}

// Noise, with a hole in every so many columns.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(location = 0) out vec4 color;

void main()
{
    if (int(gl_FragCoord.x) % 16 < push.reach_px)
        discard;
    color = paint(gl_FragCoord.xy);
}

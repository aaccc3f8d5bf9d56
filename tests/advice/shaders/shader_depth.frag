// Noise, at a depth of the shader's own.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(location = 0) out vec4 color;

void main()
{
    color = paint(gl_FragCoord.xy);
    gl_FragDepth = int(gl_FragCoord.x) % 16 < push.reach_px ? 0.0 : gl_FragCoord.z;
}

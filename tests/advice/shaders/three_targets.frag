// Noise in three targets.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(location = 0) out vec4 colors[3];

void main()
{
    for (int index = 0; index < 3; index++)
        colors[index] = paint(gl_FragCoord.xy + 2.0 * index);
}

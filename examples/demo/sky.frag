// The sky, behind everything.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "demo/world.glsl"

layout(location = 0) out vec4 color;

void main()
{
    color = vec4(encode(sky_with_clouds(normalize(ray_through(gl_FragCoord.xy)))), 1.0);
}

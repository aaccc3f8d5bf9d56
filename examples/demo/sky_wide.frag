// The sky, with two outputs that nothing reads.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "demo/world.glsl"

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 out_position;
layout(location = 2) out vec4 out_normal;

void main()
{
    color = vec4(encode(sky_with_clouds(normalize(ray_through(gl_FragCoord.xy)))), 1.0);
    out_position = vec4(0.0);
    out_normal = vec4(0.0);
}

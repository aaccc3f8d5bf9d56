// A triangle whose size comes from an image.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(binding = 0) uniform sampler2DArray source;

void main()
{
    vec2 corner = vec2(gl_VertexIndex & 2, (gl_VertexIndex & 1) * 2);
    gl_Position = vec4((2.0 + texelFetch(source, ivec3(push.area_px.xy, 0), 0).x) * corner - 1.0, push.depth, 1.0);
}

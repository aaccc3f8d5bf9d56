// Writes radiance.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "hdr_resolve/bright.glsl"

layout(location = 0) out vec4 radiance;

void main()
{
    radiance = shade_bright();
}

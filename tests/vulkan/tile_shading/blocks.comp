// Counts each invocation in the first pixel of its block of 2 by 4.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(shading_rate_xQCOM = 2, shading_rate_yQCOM = 4, shading_rate_zQCOM = 1) in;

void main()
{
    ivec2 pixel = ivec2(gl_TileOffsetQCOM + gl_GlobalInvocationID.xy * uvec2(2, 4));
    if (all(lessThan(pixel, image_size)))
        imageAtomicAdd(result, pixel, 1);
}

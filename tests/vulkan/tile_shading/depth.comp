// Samples depth halfway between each even column and the next.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(set = 0, binding = 3, tile_attachmentQCOM) uniform sampler2D depth;
layout(shading_rate_xQCOM = 1, shading_rate_yQCOM = 1, shading_rate_zQCOM = 1) in;

void main()
{
    ivec2 pixel = ivec2(gl_TileOffsetQCOM + gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, image_size)))
        return;
    vec2 between = vec2(pixel.x | 1, pixel.y + 0.5) / vec2(image_size);
    imageStore(result, pixel, uvec4(round(textureLod(depth, between, 0).x * 512.0)));
}

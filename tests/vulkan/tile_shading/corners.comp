// Adds up the four corners of the apron's reach around each pixel.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(shading_rate_xQCOM = 1, shading_rate_yQCOM = 1, shading_rate_zQCOM = 1) in;

void main()
{
    ivec2 pixel = ivec2(gl_TileOffsetQCOM + gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, image_size)))
        return;
    uint sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        ivec2 step = ivec2(corner % 2 * 2 - 1, corner / 2 * 2 - 1) * ivec2(gl_TileApronSizeQCOM);
        sum += imageLoad(source, clamp(pixel + step, ivec2(0), image_size - 1)).x << corner;
    }
    imageStore(result, pixel, uvec4(sum));
}

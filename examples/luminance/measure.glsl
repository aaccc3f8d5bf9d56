// Adds pixels' luminance to the meter, with one atomic for a subgroup. The includer declares `picture`.
#extension GL_KHR_shader_subgroup_arithmetic : require
#define METER_ACCESS
#include "luminance/meter.glsl"

// Rec. 709's weights, in 256ths. Whole numbers add up to the same total however the pixels are grouped.
const uvec3 WEIGHTS = uvec3(54, 183, 19);

void measure(uvec2 pixel)
{
    if (any(greaterThanEqual(pixel, meter.screen_size)))
        return;
    uvec3 weighted = WEIGHTS * uvec3(round(255.0 * imageLoad(picture, ivec2(pixel)).rgb));
    uint sum = subgroupAdd((weighted.r + weighted.g + weighted.b) / 256);
    if (subgroupElect())
        atomicAdd(meter.sums[pixel.y], sum);
}

// Counts the samples that hold what samples.frag wrote, and adds up their stencil values.
#version 460
#extension GL_QCOM_tile_shading : require

layout(set = 0, binding = 0) buffer Notes { uint right_count, stencil_sum; };
layout(set = 0, binding = 1, tile_attachmentQCOM, r32ui) uniform readonly uimage2DMS values;
layout(set = 0, binding = 2, tile_attachmentQCOM) uniform usampler2DMS stencil;
layout(push_constant) uniform Sizes { ivec2 image_size; };
layout(shading_rate_xQCOM = 1, shading_rate_yQCOM = 1, shading_rate_zQCOM = 1) in;

void main()
{
    ivec2 pixel = ivec2(gl_TileOffsetQCOM + gl_GlobalInvocationID.xy);
    for (int index = 0; index < 4 && all(lessThan(pixel, image_size)); index++) {
        atomicAdd(right_count, uint(imageLoad(values, pixel, index).x == 4 * (pixel.x + 1000 * pixel.y) + index));
        atomicAdd(stencil_sum, texelFetch(stencil, pixel, index).x);
    }
}

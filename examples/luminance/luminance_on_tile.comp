// Measures a tile, with an invocation for each pixel.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_QCOM_tile_shading : require

layout(shading_rate_xQCOM = 1, shading_rate_yQCOM = 1, shading_rate_zQCOM = 1) in;
layout(set = 0, binding = 5, tile_attachmentQCOM, rgba8) uniform readonly image2D picture;

#include "luminance/measure.glsl"

void main()
{
    measure(gl_TileOffsetQCOM + gl_GlobalInvocationID.xy);
}

// Lights one tile from its attachments.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_QCOM_tile_shading : require

layout(set = 0, binding = 2, tile_attachmentQCOM, rgba8) uniform image2D colors;
layout(set = 0, binding = 3, tile_attachmentQCOM, rgba8) uniform readonly image2D normals;
layout(set = 0, binding = 4, tile_attachmentQCOM, r32f) uniform readonly image2D distances;

#include "tile_lights/lights.glsl"

void main()
{
    light_area(gl_TileOffsetQCOM, gl_TileDimensionQCOM.xy);
}

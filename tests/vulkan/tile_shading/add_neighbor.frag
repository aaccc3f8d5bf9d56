// Adds another pixel of the tile, and the tile's position, to its own pixel.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) out uint same_source;
layout(location = 1) out uint sum;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    same_source = imageLoad(source, pixel).x;
    sum = imageLoad(result, pixel).x + imageLoad(source, pixel & ~7).x + gl_TileOffsetQCOM.y;
}

// Asks for one triangle, as many times as its tile's column plus one.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 1) in;

void main()
{
    words[0] = 3;
    words[1] = 1 + gl_TileOffsetQCOM.x / gl_TileDimensionQCOM.x;
}

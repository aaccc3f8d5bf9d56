// Appends its tile's built-ins and its workgroup to the notes.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 1) in;

void main()
{
    uint first = 1 + 8 * atomicAdd(words[0], 1);
    uint values[8] = {gl_TileOffsetQCOM.x,    gl_TileOffsetQCOM.y,    gl_TileDimensionQCOM.x, gl_TileDimensionQCOM.y,
                      gl_TileDimensionQCOM.z, gl_TileApronSizeQCOM.x, gl_TileApronSizeQCOM.y, gl_WorkGroupID.x};
    for (uint index = 0; index < 8; index++)
        words[first + index] = values[index];
}

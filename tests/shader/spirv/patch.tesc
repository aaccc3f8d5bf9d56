// Outputs for each vertex and for the patch, which invocations read back.
#version 460
layout(vertices = 4) out;

layout(location = 0) in mat2 given[];
layout(location = 0) out vec2 column[];
layout(location = 3) patch out float weights[2];

void main()
{
    column[gl_InvocationID] = given[gl_InvocationID][gl_PrimitiveID];
    barrier();
    weights[gl_InvocationID % 2] = column[3].y;
    gl_TessLevelOuter[gl_InvocationID] = gl_PatchVerticesIn;
}

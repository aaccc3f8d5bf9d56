// Inputs of a patch and of its vertices, for a fuzzer to rearrange.
#version 460
layout(triangles, fractional_odd_spacing, cw) in;

layout(location = 0) in vec2 columns[][2];
layout(location = 3) patch in float weights[2];
layout(location = 0) out vec3 color;

void main()
{
    gl_Position = vec4(gl_TessLevelInner[gl_PrimitiveID]);
    for (int i = 0; i < gl_PatchVerticesIn; i++)
        gl_Position += gl_in[i].gl_Position * gl_TessCoord[i];
    color = vec3(columns[gl_PrimitiveID][1], weights[gl_PrimitiveID]);
}

#version 450
// A patch is the two opposite corners of a box. Their colours hold its levels.
layout(vertices = 2) out;
layout(location = 0) in vec4 flat_color[];

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    for (int side = 0; side < 4; side++)
        gl_TessLevelOuter[side] = flat_color[0][side] * 64.0;
    gl_TessLevelInner[0] = flat_color[1].r * 64.0;
    gl_TessLevelInner[1] = flat_color[1].g * 64.0;
}

// Two streams, transform feedback, a double, and an output that nothing writes.
#version 460
#extension GL_EXT_multiview : require
layout(lines_adjacency, invocations = 3) in;
layout(points, max_vertices = 5) out;

layout(location = 2) in vec2 given[][2];
layout(location = 0, stream = 1, xfb_buffer = 2, xfb_stride = 40) out Block {
    layout(xfb_offset = 4) float single;
    layout(xfb_offset = 16) dvec3 doubles;
} block;
layout(location = 5) out vec4 unwritten;
layout(location = 6, component = 1) out vec2 late;
out float gl_ClipDistance[3];

void main()
{
    for (int i = 0; i < gl_PrimitiveIDIn; i++) {
        block.single = given[i][gl_InvocationID].y;
        block.doubles = dvec3(i);
        EmitStreamVertex(1);
        gl_Position = gl_in[i].gl_Position;
        gl_ClipDistance[i] = 1;
        EmitStreamVertex(0);
        late.y = gl_ViewIndex;
    }
}

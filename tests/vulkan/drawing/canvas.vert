#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 0) flat out vec4 flat_color;
layout(location = 1, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 8) flat out int vertex_number;

void main()
{
    gl_Position = position;
    gl_PointSize = 3.0;
    flat_color = color;
    vertex_number = gl_VertexIndex;
}

// One triangle over the whole picture.
#version 450

layout(location = 0) out vec2 place;

void main()
{
    place = 2.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(2.0 * place - 1.0, 0.5, 1.0);
}

#version 450
// Repeats a triangle 64 times. Only the last has its colour.
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 96) out;
layout(location = 0) in vec4 triangle_color[];
layout(location = 0) flat out vec4 flat_color;

void main()
{
    for (int copy = 0; copy < 32; copy++) {
        for (int corner = 0; corner < 3; corner++) {
            gl_Position = gl_in[corner].gl_Position;
            flat_color = gl_InvocationID == 1 && copy == 31 ? triangle_color[0] : vec4(0.0);
            EmitVertex();
        }
        EndPrimitive();
    }
}

#version 450
// Turns a line into the box that it spans: each invocation draws half of it, as a long strip.
layout(lines, invocations = 2) in;
layout(triangle_strip, max_vertices = 34) out;
layout(location = 0) in vec4 line_color[];
layout(location = 0) flat out vec4 flat_color;

void main()
{
    for (int vertex = 0; vertex < 34; vertex++) {
        vec2 along = vec2(float(vertex / 2) / 16.0, float(gl_InvocationID + vertex % 2) / 2.0);
        gl_Position = vec4(mix(gl_in[0].gl_Position.xy, gl_in[1].gl_Position.xy, along), 0.5, 1.0);
        flat_color = line_color[0];
        EmitVertex();
    }
}

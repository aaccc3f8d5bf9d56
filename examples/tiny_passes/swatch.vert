// A turned triangle that fades towards two corners.
#version 450

const float THIRD_OF_A_TURN = 2.0943951;

layout(binding = 0) uniform Swatch {
    vec4 tint;
    float angle;
} swatch;

layout(location = 0) out vec4 tint;

void main()
{
    float angle = swatch.angle + THIRD_OF_A_TURN * float(gl_VertexIndex);
    tint = swatch.tint / float(gl_VertexIndex + 1);
    gl_Position = vec4(cos(angle), sin(angle), 0.0, 1.0);
}

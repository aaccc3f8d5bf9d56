// One triangle that covers the screen at the layer's depth, with its texture turned by an angle.
#version 450

layout(push_constant) uniform Layer {
    vec4 tint;
    float depth;
    float angle;
    float aspect;
} layer;

layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 tint;

void main()
{
    vec2 corner = 2.0 * vec2(gl_VertexIndex & 2, (gl_VertexIndex & 1) * 2) - 1.0;
    float cosine = cos(layer.angle);
    float sine = sin(layer.angle);
    uv = 0.75 * mat2(cosine, sine, -sine, cosine) * (corner * vec2(layer.aspect, 1.0));
    tint = layer.tint;
    gl_Position = vec4(corner, layer.depth, 1.0);
}

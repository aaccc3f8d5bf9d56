// Darkens the floor around the foot of a prop.
#version 450
#extension GL_GOOGLE_include_directive : require

layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(0.0, 0.0, 0.0, 0.5 * (1.0 - smoothstep(0.25, 0.5, distance(uv, vec2(0.5)))));
}

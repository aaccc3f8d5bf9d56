// A puff of smoke, with its alpha already multiplied in.
#version 450

layout(binding = 1) uniform sampler2D puff;

layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 tint;
layout(location = 0) out vec4 color;

void main()
{
    color = texture(puff, uv) * tint;
}

#version 450
// Each pixel reads a word of its own from a buffer.
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(location = 0) out vec4 color;

void main()
{
    color = unpackUnorm4x8(words[uint(gl_FragCoord.y) * 256 + uint(gl_FragCoord.x)]);
}

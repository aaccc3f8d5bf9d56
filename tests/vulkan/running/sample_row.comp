// Samples each texel of a row of four.
#version 450

layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler2D row;
layout(binding = 1) buffer Result { uint texels[]; };

void main()
{
    uint x = gl_LocalInvocationIndex;
    texels[x] = packUnorm4x8(textureLod(row, vec2((x + 0.5) / 4.0, 0.5), 0.0));
}

#version 450

layout(binding = 0, rg32ui) writeonly uniform uimage2D blocks;

// A BC1 block that is red all over.
void main()
{
    imageStore(blocks, ivec2(0), uvec4(0xf800, 0, 0, 0));
}

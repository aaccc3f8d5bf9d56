// Adds up the bytes of the picture.
#version 450

layout(local_size_x = 64) in;
layout(binding = 1) buffer Data { uint pixels[64]; uint sum; };
shared uint sums[64];

void main()
{
    uint pixel = pixels[gl_LocalInvocationIndex];
    sums[gl_LocalInvocationIndex] = (pixel & 255) + (pixel >> 8 & 255) + (pixel >> 16 & 255) + (pixel >> 24);
    barrier();
    atomicAdd(sum, sums[63 - gl_LocalInvocationIndex]);
}

// Adds up the bytes of the picture, and the texture's red once for each pixel.
#version 450

layout(local_size_x = 64) in;
layout(binding = 0) uniform sampler2D images[1];
layout(binding = 1) buffer Data { uint pixels[64]; uint sum; };
shared uint sums[64];

void main()
{
    uint pixel = pixels[gl_LocalInvocationIndex];
    // An index that is known only at run time has the driver compile a routine in the middle of the dispatch.
    uint red = uint(texelFetch(images[gl_WorkGroupID.x], ivec2(0), 0).r);
    sums[gl_LocalInvocationIndex] = (pixel & 255) + (pixel >> 8 & 255) + (pixel >> 16 & 255) + (pixel >> 24) + red;
    barrier();
    atomicAdd(sum, sums[63 - gl_LocalInvocationIndex]);
}

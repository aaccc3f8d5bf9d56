// Adds 1,024 elements: four to an invocation, then a tree through shared memory.
#version 450

const uint GROUP_SIZE = 256;
const uint ELEMENTS_EACH = 4;
layout(local_size_x = GROUP_SIZE) in;

layout(binding = 0) readonly buffer Elements { float elements[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

shared float partial[GROUP_SIZE];

void main()
{
    uint self = gl_LocalInvocationIndex;
    uint first = gl_WorkGroupID.x * GROUP_SIZE * ELEMENTS_EACH + self;
    float sum = 0.0;
    for (uint index = 0; index < ELEMENTS_EACH; index++)
        sum += elements[first + index * GROUP_SIZE];
    partial[self] = sum;
    barrier();

    for (uint stride = GROUP_SIZE / 2; stride > 0; stride /= 2) {
        if (self < stride)
            partial[self] += partial[self + stride];
        barrier();
    }
    if (self == 0)
        sums[gl_WorkGroupID.x] = partial[0];
}

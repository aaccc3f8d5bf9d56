// One block of the product: the workgroup loads a block of each factor, multiplies them, and moves on.
#version 450

const uint BLOCK_SIDE = 16;
layout(local_size_x = BLOCK_SIDE, local_size_y = BLOCK_SIDE) in;

layout(push_constant) uniform Size { uint side; };
layout(binding = 0) readonly buffer Left { float left[]; };
layout(binding = 1) readonly buffer Right { float right[]; };
layout(binding = 2) writeonly buffer Product { float product[]; };

shared float left_block[BLOCK_SIDE][BLOCK_SIDE];
shared float right_block[BLOCK_SIDE][BLOCK_SIDE];

void main()
{
    uvec2 local = gl_LocalInvocationID.xy;
    uvec2 global = gl_GlobalInvocationID.xy;
    float sum = 0.0;
    for (uint start = 0; start < side; start += BLOCK_SIDE) {
        left_block[local.y][local.x] = left[global.y * side + start + local.x];
        right_block[local.y][local.x] = right[(start + local.y) * side + global.x];
        barrier();
        for (uint index = 0; index < BLOCK_SIDE; index++)
            sum += left_block[local.y][index] * right_block[index][local.x];
        barrier();
    }
    product[global.y * side + global.x] = sum;
}

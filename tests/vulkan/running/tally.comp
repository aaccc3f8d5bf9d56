// Counts each workgroup in the word that the push constant and its position choose.
#version 450

layout(local_size_x = 1) in;
layout(binding = 0) buffer Tally { uint words[]; };
layout(push_constant) uniform Choice { uint first_word; };

void main()
{
    atomicAdd(words[first_word + gl_WorkGroupID.x], 1);
}

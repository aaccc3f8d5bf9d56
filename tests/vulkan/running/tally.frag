// Counts each fragment in the word that the push constant and the instance choose.
#version 450

layout(binding = 0) buffer Tally { uint words[]; };
layout(push_constant) uniform Choice { uint first_word; };
layout(location = 0) flat in uint instance;
layout(location = 0) out vec4 color;

void main()
{
    atomicAdd(words[first_word + instance], 1);
    color = vec4(1.0);
}

// Puts the fragment at the head of its pixel's list.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "transparency/list.glsl"
#include "transparency/translucent.glsl"

void main()
{
    uint color = shade_translucent();
    uint node = atomicAdd(node_count, 1);
    if (node < nodes.length())
        nodes[node] = Node(floatBitsToUint(gl_FragCoord.z), color, atomicExchange(heads[pixel_index()], node + 1));
}

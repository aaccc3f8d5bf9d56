// Walks the pixel's list for its nearest fragments, and blends them.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "transparency/list.glsl"
#include "transparency/nearest.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    Layers layers = Layers(uvec4(NO_DEPTH), uvec4(0));
    for (uint link = heads[pixel_index()]; link != 0; link = nodes[link - 1].next)
        insert(layers, nodes[link - 1].depth, nodes[link - 1].color);
    color = composite(layers, uv);
}

// Blends the layers that are on the tile.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "transparency/tile.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    color = composite(load_layers(), uv);
}

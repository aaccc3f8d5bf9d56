// Reads the pixel's layers as the fragment before left them, and writes them back with this one added.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "transparency/tile.glsl"
#include "transparency/translucent.glsl"

layout(location = 0) out uvec4 out_depths;
layout(location = 1) out uvec4 out_colors;

void main()
{
    Layers layers = load_layers();
    insert(layers, floatBitsToUint(gl_FragCoord.z), shade_translucent());
    out_depths = layers.depths;
    out_colors = layers.colors;
}

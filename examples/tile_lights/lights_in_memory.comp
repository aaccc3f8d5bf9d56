// Lights the whole screen from stored images.
#version 450
#extension GL_GOOGLE_include_directive : require

layout(binding = 2, rgba8) uniform image2D colors;
layout(binding = 3, rgba8) uniform readonly image2D normals;
layout(binding = 4, r32f) uniform readonly image2D distances;

#include "tile_lights/lights.glsl"

void main()
{
    light_area(uvec2(0), screen_size);
}

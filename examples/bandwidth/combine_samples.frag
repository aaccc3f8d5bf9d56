// Darkens the colour of an earlier pass by its depth.
#version 450

layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D depth;

layout(location = 0) out vec4 color;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    color = texelFetch(scene, pixel, 0) * (1.0 - texelFetch(depth, pixel, 0).x);
}

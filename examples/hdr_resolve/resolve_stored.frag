// Tone-maps and averages every stored sample.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require
#include "common/display.glsl"

const int SAMPLE_COUNT = 4;

layout(binding = 0) uniform texture2DMS radiance;

layout(location = 0) out vec4 color;

void main()
{
    vec3 sum = vec3(0.0);
    for (int index = 0; index < SAMPLE_COUNT; index++)
        sum += to_display(texelFetch(radiance, ivec2(gl_FragCoord.xy), index).rgb);
    color = vec4(sum / SAMPLE_COUNT, 1.0);
}

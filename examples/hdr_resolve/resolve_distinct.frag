// Tone-maps each distinct colour of the pixel once, and weighs it by its samples.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/display.glsl"

const int SAMPLE_COUNT = 4;

layout(binding = 0, input_attachment_index = 0) uniform subpassInputMS radiance;
layout(binding = 1, input_attachment_index = 1) uniform subpassInputMS coverage;

layout(location = 0) out vec4 color;

// Two samples with equal masks are both in that mask, so whichever was written later overwrote the other too:
// they hold the same fragment.
void main()
{
    vec4 masks;
    for (int index = 0; index < SAMPLE_COUNT; index++)
        masks[index] = subpassLoad(coverage, index).x;

    vec3 sum = vec3(0.0);
    vec4 done = vec4(0.0);
    for (int index = 0; index < SAMPLE_COUNT; index++) {
        if (done[index] == 0.0) {
            vec4 alike = vec4(equal(masks, vec4(masks[index])));
            sum += dot(alike, vec4(1.0)) * to_display(subpassLoad(radiance, index).rgb);
            done += alike;
        }
    }
    color = vec4(sum / SAMPLE_COUNT, 1.0);
}

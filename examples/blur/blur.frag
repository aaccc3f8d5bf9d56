// Nine samples along one direction, with binomial weights.
#version 450

layout(push_constant) uniform Blur {
    vec2 pan;
    vec2 step;
} blur;

layout(binding = 0) uniform sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

const int RADIUS = 4;
const float WEIGHTS[2 * RADIUS + 1] = {1, 8, 28, 56, 70, 56, 28, 8, 1};
const float TOTAL_WEIGHT = 256.0;

void main()
{
    vec4 sum = vec4(0.0);
    for (int tap = -RADIUS; tap <= RADIUS; tap++)
        sum += WEIGHTS[tap + RADIUS] * texture(picture, uv + blur.pan + float(tap) * blur.step);
    color = sum / TOTAL_WEIGHT;
}

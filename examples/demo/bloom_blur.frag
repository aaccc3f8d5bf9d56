// Spreads the bloom along one direction.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "demo/post.glsl"

const int RADIUS = 6;

void main()
{
    vec4 sum = vec4(0.0);
    for (int tap = -RADIUS; tap <= RADIUS; tap++) {
        float weight = exp(-0.55 * abs(float(tap)));
        sum += weight * vec4(decode(texture(previous, uv + float(tap) * step_between).rgb), 1.0);
    }
    color = vec4(encode(sum.rgb / sum.a), 1.0);
}

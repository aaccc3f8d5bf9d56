// Keeps the bright part of a block of 4x4 pixels.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "demo/post.glsl"

const float THRESHOLD = 0.9;

void main()
{
    vec3 sum = vec3(0.0);
    for (int tap = 0; tap < 4; tap++) {
        vec3 radiance = decode(texture(previous, uv + step_between * (2.0 * vec2(tap & 1, tap >> 1) - 1.0)).rgb);
        sum += radiance * smoothstep(THRESHOLD, 3.0 * THRESHOLD, radiance.r);
    }
    color = vec4(encode(sum / 4.0), 1.0);
}

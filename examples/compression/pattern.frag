// Noise in square blocks, a gradient, or nothing.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/hash.glsl"

layout(push_constant) uniform Pattern {
    uint block_px; // 0 unless it is noise
    uint has_gradient;
    vec2 size;
} pattern;

layout(location = 0) out vec4 color;

// A strip that is wider than it is high stands for a square: its bands come from evenly spaced places in that.
const float BAND_PX = 32.0;

void main()
{
    color = vec4(0.0);
    if (pattern.has_gradient != 0u) {
        float band = floor(gl_FragCoord.y / BAND_PX) * BAND_PX;
        float u = gl_FragCoord.x / pattern.size.x;
        float v = band / pattern.size.y + (gl_FragCoord.y - band) / pattern.size.x;
        color = vec4(u, v, 1.0 - u * v, 1.0);
    } else if (pattern.block_px != 0u) {
        uvec2 block = uvec2(gl_FragCoord.xy) / pattern.block_px;
        color = vec4(unpackUnorm2x16(hash(block, 0u)), unpackUnorm2x16(hash(block, 1u)));
    }
}

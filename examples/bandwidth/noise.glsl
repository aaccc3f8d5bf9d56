// Colour and depth that change with every frame, and that no lossless coder can shrink.
#include "common/hash.glsl"

layout(push_constant) uniform Frame {
    uint number;
} frame;

vec4 noise_color(uint target)
{
    return unpackUnorm4x8(hash(uvec2(gl_FragCoord.xy), 4u * frame.number + target));
}

// Every byte of the float is random, and it is below 1.
float noise_depth()
{
    return uintBitsToFloat(hash(uvec2(gl_FragCoord.xy), 4u * frame.number + 3u) & 0x3F7FFFFFu);
}

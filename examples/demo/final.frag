// Adds the bloom, darkens the corners and maps the result for display.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "demo/post.glsl"

layout(binding = 1) uniform sampler2D scene;

void main()
{
    vec3 radiance = decode(texelFetch(scene, ivec2(gl_FragCoord.xy), 0).rgb) + 0.45 * decode(texture(previous, uv).rgb);
    vec2 from_centre = uv - 0.5;
    radiance *= 1.5 - 1.1 * dot(from_centre, from_centre);
    // An S-shaped curve: a toe for contrast, and a shoulder that rolls off to white.
    vec3 mapped = (1.0 - exp(-radiance)) * (radiance + 0.02) / (radiance + 0.07);
    color = vec4(pow(mapped, vec3(1.0 / 2.2)), 1.0);
}

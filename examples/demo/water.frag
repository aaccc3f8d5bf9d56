// The lake: the reflection, bent by ripples, and the sun's glitter.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "demo/world.glsl"

layout(location = 0) out vec4 color;

const vec3 DEEP_WATER = vec3(0.004, 0.016, 0.028);

void main()
{
    // Following the pixel's ray to y = 0 gives the same point however the water is cut into triangles.
    vec3 ray = ray_through(gl_FragCoord.xy);
    vec3 position = view.eye.xyz - ray * view.eye.y / min(ray.y, -0.001);
    vec3 to_eye = -normalize(ray);

    vec2 drift = vec2(0.004, 0.012) * world.time_s;
    vec2 slope = texture(ripples, vec2(0.05, 0.11) * position.xz + drift).xy +
                 texture(ripples, vec2(0.13, 0.23) * position.xz - drift).xy - 1.0;
    vec3 normal = normalize(vec3(0.22 * slope.x, 1.0, 0.22 * slope.y));

    vec4 clip = view.world_to_clip * vec4(position, 1.0);
    vec2 at = 0.5 * clip.xy / clip.w + 0.5 + vec2(0.2, 0.9) * slope * min(to_eye.y, 0.1);
    vec3 radiance = mix(DEEP_WATER, decode(textureLod(reflection, at, 0.0).rgb), fresnel(dot(normal, to_eye), 0.22));
    float glitter = pow(max(dot(reflect(-to_eye, normal), world.to_sun.xyz), 0.0), 700.0);
    radiance += 0.35 * glitter * SUNLIGHT * sunshine(position, normal);
    color = vec4(encode(radiance), 1.0);
}

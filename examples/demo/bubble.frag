// A soap bubble: clear face on, and an iridescent mirror at its rim.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "demo/world.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;

void main()
{
    vec3 facing = normalize(normal);
    vec3 to_eye = normalize(view.eye.xyz - position);
    float rim = 1.0 - abs(dot(facing, to_eye));
    vec3 film = 0.65 + 0.35 * cos(9.0 * rim + 3.0 * facing.y + vec3(0.0, 2.1, 4.2));
    vec3 mirrored = reflect(-to_eye, facing);
    float glint = pow(max(dot(facing, normalize(vec3(-0.6, 0.5, 0.6))), 0.0), 90.0);
    vec3 radiance = film * (0.6 + 3.0 * sky_glow(vec3(mirrored.x, abs(mirrored.y), mirrored.z)));
    float alpha = 0.1 + 0.8 * rim * rim;
    color = vec4(alpha * encode(radiance) + glint * vec3(0.5, 0.4, 0.3), alpha);
}

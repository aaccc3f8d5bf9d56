// Moves the sparks that rise round the temple. Each is a position and a brightness.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "demo/world.glsl"

layout(local_size_x = 64) in;
layout(binding = 2) writeonly buffer Sparks { vec4 sparks[]; };

void main()
{
    // Multiples of irrational numbers scatter evenly.
    vec3 seed = fract(float(gl_GlobalInvocationID.x) * vec3(0.8191725, 0.6710436, 0.5497005));
    float age = fract(seed.x + 0.04 * world.time_s);
    float angle = 2.0 * PI * fract(seed.y + 0.2 * age) - PI;
    float radius = 2.0 + 9.0 * seed.z;
    sparks[gl_GlobalInvocationID.x] = vec4(radius * sin(angle), 0.5 + 7.0 * age * age, radius * cos(angle), sin(PI * age));
}

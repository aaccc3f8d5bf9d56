// A small square for each spark, facing the camera.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/view.glsl"

layout(binding = 2) readonly buffer Sparks { vec4 sparks[]; };

layout(location = 0) out vec2 corner;
layout(location = 1) flat out float brightness;

const vec2 CORNERS[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
const float RADIUS = 0.075;

void main()
{
    vec4 spark = sparks[gl_InstanceIndex];
    corner = CORNERS[gl_VertexIndex];
    brightness = spark.w;
    vec3 offset = corner.x * normalize(view.ray_per_x.xyz) + corner.y * normalize(view.ray_per_y.xyz);
    gl_Position = view.world_to_clip * vec4(spark.xyz + RADIUS * offset, 1.0);
}

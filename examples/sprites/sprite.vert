// One square for each instance, facing the camera.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/view.glsl"

struct Sprite {
    vec4 position;
    vec4 tint;
};

layout(binding = 2) readonly buffer Sprites { Sprite sprites[]; };

layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 tint;

const vec2 CORNERS[6] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};

void main()
{
    Sprite sprite = sprites[gl_InstanceIndex];
    uv = CORNERS[gl_VertexIndex];
    tint = sprite.tint;
    vec3 offset = vec3(sprite.position.w * (2.0 * uv - 1.0), 0.0);
    gl_Position = view.world_to_clip * vec4(sprite.position.xyz + offset, 1.0);
}

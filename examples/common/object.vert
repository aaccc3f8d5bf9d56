// Places a mesh in the world.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/object.glsl"
#include "common/view.glsl"

layout(location = 0) in vec3 mesh_position;
layout(location = 1) in vec3 mesh_normal;
layout(location = 2) in vec3 mesh_tangent;
layout(location = 3) in vec2 mesh_uv;

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec3 tangent;
layout(location = 3) out vec2 uv;

// A depth pre-pass and the pass after it must agree exactly.
invariant gl_Position;

void main()
{
    position = to_world(mesh_position);
    normal = rotate(mesh_normal);
    tangent = rotate(mesh_tangent);
    uv = mesh_uv;
    gl_Position = view.world_to_clip * vec4(position, 1.0);
}

// Shows a shadow map, with near things bright.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/view.glsl"

const float WHITE_DISTANCE = 10.0;
const float BLACK_DISTANCE = 26.0;

layout(binding = 1) uniform sampler2D shadow_map;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    float away = view_distance(textureLod(shadow_map, uv, 0.0).x);
    color = vec4(vec3((BLACK_DISTANCE - away) / (BLACK_DISTANCE - WHITE_DISTANCE)), 1.0);
}

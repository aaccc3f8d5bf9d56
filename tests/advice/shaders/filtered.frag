// An image through a linear filter, as most programs copy one. It can be shifted by quarters of a pixel.
#version 450
#extension GL_EXT_multiview : require
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(binding = 0) uniform sampler2DArray source;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void main()
{
    vec2 at_px = vec2(push.area_px.xy) + place * vec2(push.area_px.zw) + 0.25 * push.reach_px;
    color = texture(source, vec3(at_px / vec2(textureSize(source, 0)), gl_ViewIndex));
}

// A pixel of an input attachment.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(input_attachment_index = 0, binding = 0) uniform subpassInput source;
layout(location = 0) out vec4 color;

void main()
{
    color = subpassLoad(source);
}

// A soft point of light.
#version 450
#extension GL_GOOGLE_include_directive : require

layout(location = 0) in vec2 corner;
layout(location = 1) flat in float brightness;
layout(location = 0) out vec4 color;

void main()
{
    float fade = max(1.0 - dot(corner, corner), 0.0);
    color = brightness * fade * fade * fade * vec4(1.0, 0.85, 0.5, 1.0);
}

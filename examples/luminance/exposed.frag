// The lit material, scaled by the meter's exposure.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/display.glsl"
#include "common/material.glsl"
#define METER_ACCESS readonly
#include "luminance/meter.glsl"

layout(location = 0) out vec4 color;

void main()
{
    color = vec4(to_display(meter.exposure * light_surface(read_material(uv))), 1.0);
}

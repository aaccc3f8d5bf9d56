// A thin mist in front of the sky, towards the horizon.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "demo/world.glsl"

layout(location = 0) out vec4 color;

void main()
{
    float opacity = 0.12 * clamp(1.0 - 5.0 * ray_through(gl_FragCoord.xy).y, 0.0, 1.0);
    color = vec4(opacity * encode(vec3(0.9, 0.45, 0.3)), opacity);
}

// What every post-processing shader has.
#include "demo/encoding.glsl"

layout(push_constant) uniform Filter { vec2 step_between; };
layout(binding = 0) uniform sampler2D previous;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

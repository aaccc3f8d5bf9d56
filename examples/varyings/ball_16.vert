// ball.glsl with 16-bit varyings.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define VARYING f16vec3
#include "varyings/ball.glsl"

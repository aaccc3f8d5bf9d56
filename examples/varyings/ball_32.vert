// ball.glsl with 32-bit varyings.
#version 450
#extension GL_GOOGLE_include_directive : require
#define VARYING vec3
#include "varyings/ball.glsl"

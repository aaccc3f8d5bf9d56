// Writes radiance, and the mask of the samples that receive it.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_ARB_post_depth_coverage : require
#include "hdr_resolve/bright.glsl"

layout(post_depth_coverage) in;

layout(location = 0) out vec4 radiance;
layout(location = 1) out float coverage;

void main()
{
    radiance = shade_bright();
    coverage = float(gl_SampleMaskIn[0]) / 255.0;
}

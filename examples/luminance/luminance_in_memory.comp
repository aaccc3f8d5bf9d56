// Measures the stored picture.
#version 450
#extension GL_GOOGLE_include_directive : require

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 5, rgba8) uniform readonly image2D picture;

#include "luminance/measure.glsl"

void main()
{
    measure(gl_GlobalInvocationID.xy);
}

// Gives each pixel of `source`, and each column of depth, a value of its own.
#version 460

layout(location = 0) out uint source;
layout(location = 1) out uint result;

void main()
{
    source = 1 + uint(gl_FragCoord.x) + 1000 * uint(gl_FragCoord.y);
    result = 0;
    gl_FragDepth = floor(gl_FragCoord.x) / 256.0;
}

// Gives each sample a value of its own.
#version 460

layout(location = 0) out uint value;

void main()
{
    value = 4 * (uint(gl_FragCoord.x) + 1000 * uint(gl_FragCoord.y)) + gl_SampleID;
}

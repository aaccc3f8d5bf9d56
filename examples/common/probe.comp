// Compiles only with a glslang new enough for the examples.
#version 450
#extension GL_QCOM_tile_shading : require

void main()
{
}

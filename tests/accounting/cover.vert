#version 450
// One triangle over all of a layer: the instance chooses the layer, and the first vertex the depth.
#extension GL_ARB_shader_viewport_layer_array : require

layout(location = 0, xfb_buffer = 0, xfb_stride = 16, xfb_offset = 0) out vec4 captured;

void main()
{
    int corner = gl_VertexIndex % 3;
    gl_Position = vec4(corner == 1 ? 3 : -1, corner == 2 ? 3 : -1, float(gl_VertexIndex / 3) / 64, 1);
    captured = gl_Position;
#ifndef MULTIVIEW
    gl_Layer = gl_InstanceIndex;
#endif
}

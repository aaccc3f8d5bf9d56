// One triangle that covers the screen, and tells its fragments which instance it is.
#version 450

layout(location = 0) flat out uint instance;

void main()
{
    vec2 corner = vec2(gl_VertexIndex & 2, (gl_VertexIndex & 1) * 2);
    gl_Position = vec4(2.0 * corner - 1.0, 0.5, 1.0);
    instance = gl_InstanceIndex;
}

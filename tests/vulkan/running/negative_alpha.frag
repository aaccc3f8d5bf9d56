// Makes the factor "one minus source alpha" 2.
#version 450

layout(location = 0) out vec4 color;

void main()
{
    color = vec4(0.0, 0.0, 0.0, -1.0);
}

// The mean of two input attachments.
#version 450

layout(input_attachment_index = 0, binding = 0) uniform subpassInput source;
layout(input_attachment_index = 1, binding = 1) uniform subpassInput other;
layout(location = 0) out vec4 color;

void main()
{
    color = 0.5 * (subpassLoad(source) + subpassLoad(other));
}

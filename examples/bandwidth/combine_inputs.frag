// Mixes a pixel's own G-buffer values.
#version 450

layout(binding = 0, input_attachment_index = 0) uniform subpassInput albedo;
layout(binding = 1, input_attachment_index = 1) uniform subpassInput normal;
layout(binding = 2, input_attachment_index = 2) uniform subpassInput depth;

layout(location = 0) out vec4 color;

void main()
{
    color = mix(subpassLoad(albedo), subpassLoad(normal), subpassLoad(depth).x);
}

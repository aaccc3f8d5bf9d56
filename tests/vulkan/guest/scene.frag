// The texture, with the scene's number as its green.
#version 450

layout(constant_id = 0) const uint number = 0;
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void main()
{
    color = texture(image, place) + vec4(0, float(number % 256) / 255.0, 0, 0);
}

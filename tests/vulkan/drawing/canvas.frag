#version 450
layout(constant_id = 0) const bool discards_odd_pixels = false;
layout(location = 0) flat in vec4 flat_color;
layout(location = 0) out vec4 result;

void main()
{
    if (discards_odd_pixels && (int(gl_FragCoord.x) + int(gl_FragCoord.y)) % 2 == 1)
        discard;
    result = flat_color;
}

#version 450
layout(quads, equal_spacing) in;
layout(location = 0) flat out vec4 flat_color;

void main()
{
    gl_Position = vec4(mix(gl_in[0].gl_Position.xy, gl_in[1].gl_Position.xy, gl_TessCoord.xy), 0.5, 1.0);
    flat_color = vec4(8.0 / 255.0);
}

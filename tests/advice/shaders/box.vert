// A flat box, cut into cells.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "push.glsl"

layout(location = 0) out vec2 place; // in the render area, from 0 to 1

void main()
{
    const ivec2 corners[] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};
    int cell = gl_VertexIndex / 6;
    vec2 at = vec2(ivec2(cell % push.cells, cell / push.cells) + corners[gl_VertexIndex % 6]) / float(push.cells);
    place = mix(push.box.xy, push.box.zw, at);
    gl_Position = vec4(2.0 * place - 1.0, push.depth, 1.0);
}

// Attributes, built-ins and captured outputs of many kinds, for a fuzzer to rearrange.
#version 460
#extension GL_EXT_multiview : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(binding = 0) uniform Camera { mat4 views[2]; };
layout(binding = 1) uniform sampler2D heights;
layout(location = 0) in vec4 place;
layout(location = 1) in ivec2 cell;
layout(location = 2) in mat2 turn;
layout(location = 4) in f16vec2 narrow;
layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out dvec2 wide;
layout(location = 1, component = 1) out vec2 places[2];
layout(location = 3) flat out int number;
out float gl_ClipDistance[2];

void main()
{
    gl_Position = views[gl_ViewIndex] * place + textureLod(heights, turn * vec2(narrow), 0);
    gl_PointSize = gl_DrawID + gl_BaseVertex;
    gl_ClipDistance[cell.x] = place.w;
    places[cell.y] = place.xy;
    wide = place.zw;
    number = gl_VertexIndex * gl_InstanceIndex;
}

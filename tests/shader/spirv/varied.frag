// A little of everything that a fragment shader can do.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(early_fragment_tests) in;

layout(constant_id = 7) const int COUNT = 2;
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; mat3 turn; };
layout(push_constant) uniform Push { Node list; ivec2 place; };
layout(binding = 0) uniform sampler2DArrayShadow shadows[4];
layout(binding = 1, r32ui) uniform uimage2D counters;
layout(binding = 2, input_attachment_index = 1) uniform subpassInput below;
layout(binding = 3) buffer Log { uint count; vec4 entries[]; };
layout(location = 0) sample in vec4 color;
layout(location = 1) flat in int kind;
layout(location = 0) out vec4 outputs[COUNT + 1];

float fade(vec3 direction)
{
    for (int i = 0; i < kind; i++) {
        direction = normalize(inverse(list.next.turn) * direction);
        if (direction[i] > 0.5)
            return pow(direction.x, 1.5);
    }
    return fwidth(direction.y);
}

void main()
{
    vec4 result = subpassLoad(below);
    switch (kind) {
    case 1:
        result += textureGather(shadows[kind], color.xyz, 0.5);
    case 2:
        result.x = subgroupAdd(fade(interpolateAtOffset(color, vec2(0.25)).xyz));
        break;
    case 3:
        discard;
    default:
        entries[atomicAdd(count, 1) % entries.length()] = unpackUnorm4x8(imageAtomicMax(counters, place, 3));
    }
    outputs[COUNT] = result;
}

// Control flow, memory and arithmetic of many kinds, for a fuzzer to rearrange.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_null_initializer : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 20, local_size_y = 2) in;

struct Item { vec2 place; bool flags[3]; };
layout(constant_id = 0) const uint COUNT = 3;
layout(push_constant) uniform Push { layout(row_major) mat2x3 turn; int limit; };
layout(binding = 0) buffer Data { double wide; float16_t narrow; uint8_t small; int64_t large; uint words[]; };
shared uint counts[COUNT * 8] = {};
const float table[] = {1, 2, 3, 5, 8};

float pick(inout Item item, uint choice)
{
    switch (choice) {
    case 0:
        item.flags[limit] = true;
    case 7:
        return item.place[choice];
    }
    int exponent;
    return ldexp(frexp(table[choice], exponent), exponent + limit);
}

void main()
{
    uint id = gl_GlobalInvocationID.x;
    Item items[COUNT];
    for (int i = 0; i < limit; i++) {
        if (words[i] == id || items[i].flags[1])
            continue;
        items[i].place = vec3(pick(items[id], i)) * turn;
        if (atomicAdd(counts[id], 1) > 4)
            break;
    }
    do {
        barrier();
        wide = sqrt(wide) + narrow * float16_t(small);
    } while (counts[0] > 9);
    large = large / limit >> small;
    words[id] = subgroupExclusiveMax(packHalf2x16(items[1].place)) + subgroupShuffle(id, subgroupBallot(id > 3).x);
}

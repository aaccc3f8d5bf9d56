// The push constants of rig/draws.c.
layout(push_constant) uniform Push {
    vec4 box; // left, top, right and bottom, from 0 to 1
    ivec4 area_px; // left, top, width and height
    float depth;
    float alpha;
    int cells;
    int reach_px;
} push;

// Noise in steps that every format holds exactly, and different for each depth.
vec4 paint(vec2 at)
{
    uvec2 cell = uvec2(at) / 2u;
    uint noise = (cell.x * 7919u + cell.y * 104729u + uint(push.depth * 100.0)) * 2654435761u;
    return vec4(vec3(uvec3(noise >> 28, noise >> 24, uint(push.depth * 15.0)) & 15u) / 16.0, 1.0) * push.alpha;
}

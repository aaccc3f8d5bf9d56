// Culls the lamps for blocks of pixels and lights them. The includer declares the three images.
#include "common/display.glsl"
#include "common/view.glsl"
#include "common/lighting.glsl"

const uint BLOCK_SIDE = 16;
const uint LAMP_COUNT = BLOCK_SIDE * BLOCK_SIDE;
const uint WORD_BITS = 32;
layout(local_size_x = BLOCK_SIDE, local_size_y = BLOCK_SIDE) in;

layout(push_constant) uniform Screen { uvec2 screen_size; };
layout(binding = 1) readonly buffer Lamps { Light lamps[LAMP_COUNT]; };

// Positive floats order as their bits do.
shared uint nearest_bits;
shared uint farthest_bits;
// A bit for each lamp. Unlike a list filled by atomics, a mask gives the same order of addition every time.
shared uint reaching[LAMP_COUNT / WORD_BITS];

bool reaches_block(Light lamp, uvec2 block, float nearest, float farthest)
{
    vec3 low = vec3(FAR_PLANE);
    vec3 high = -low;
    for (uint corner = 0; corner < 4; corner++) {
        vec3 ray = ray_through(vec2(block + BLOCK_SIDE * uvec2(corner & 1, corner >> 1)));
        low = min(low, min(nearest * ray, farthest * ray));
        high = max(high, max(nearest * ray, farthest * ray));
    }
    vec3 centre = lamp.position.xyz - view.eye.xyz;
    return distance(centre, clamp(centre, low, high)) < lamp.position.w;
}

// `away` is this invocation's distance, or 0 where there is no surface.
void cull_lamps(uvec2 block, float away)
{
    uint self = gl_LocalInvocationIndex;
    if (self < reaching.length())
        reaching[self] = 0;
    if (self == 0) {
        nearest_bits = floatBitsToUint(FAR_PLANE);
        farthest_bits = 0;
    }
    barrier();
    if (away > 0.0) {
        atomicMin(nearest_bits, floatBitsToUint(away));
        atomicMax(farthest_bits, floatBitsToUint(away));
    }
    barrier();
    if (reaches_block(lamps[self], block, uintBitsToFloat(nearest_bits), uintBitsToFloat(farthest_bits)))
        atomicOr(reaching[self / WORD_BITS], 1u << self % WORD_BITS);
    barrier();
}

void light_pixel(ivec2 pixel, float away)
{
    vec4 color = imageLoad(colors, pixel);
    vec4 normal = imageLoad(normals, pixel);
    vec3 ray = ray_through(vec2(pixel) + 0.5);
    Surface surface = Surface(view.eye.xyz + away * ray, normalize(2.0 * normal.xyz - 1.0), color.rgb, 1.0,
                              normal.w, color.a, 1.0);
    vec3 to_eye = -normalize(ray);
    vec3 radiance = AMBIENT * surface.color;
    for (uint word = 0; word < reaching.length(); word++) {
        for (uint left = reaching[word]; left != 0; left &= left - 1) {
            Light lamp = lamps[word * WORD_BITS + findLSB(left)];
            // Exactly 0 beyond the lamp's reach, so culling never changes the picture.
            float fade = max(1.0 - distance(lamp.position.xyz, surface.position) / lamp.position.w, 0.0);
            radiance += fade * point_light(surface, to_eye, lamp);
        }
    }
    imageStore(colors, pixel, vec4(to_display(radiance), 1.0));
}

// The workgroups share out the area's blocks, however many there are of either.
void light_area(uvec2 start, uvec2 size)
{
    uvec2 end = min(start + size, screen_size);
    uvec2 first = start + gl_WorkGroupID.xy * BLOCK_SIDE;
    uvec2 stride = gl_NumWorkGroups.xy * BLOCK_SIDE;
    for (uint y = first.y; y < end.y; y += stride.y) {
        for (uint x = first.x; x < end.x; x += stride.x) {
            uvec2 pixel = uvec2(x, y) + gl_LocalInvocationID.xy;
            float away = all(lessThan(pixel, end)) ? imageLoad(distances, ivec2(pixel)).x : 0.0;
            cull_lamps(uvec2(x, y), away);
            if (away > 0.0)
                light_pixel(ivec2(pixel), away);
            barrier();
        }
    }
}

// The surface that object.vert and three maps describe.
#include "common/object.glsl"
#include "common/view.glsl"
#include "common/lighting.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 tangent;
layout(location = 3) in vec2 uv;

layout(binding = 1) uniform sampler2D color_map;
layout(binding = 2) uniform sampler2D normal_map;
layout(binding = 3) uniform sampler2D finish_map;

Surface read_material(vec2 at)
{
    vec4 color = texture(color_map, at) * object.tint;
    vec3 bump = 2.0 * texture(normal_map, at).xyz - 1.0;
    vec3 finish = texture(finish_map, at).xyz;
    vec3 bumped = normalize(mat3(tangent, cross(normal, tangent), normal) * bump);
    return Surface(position, bumped, color.rgb, color.a, finish.x, finish.y, finish.z);
}

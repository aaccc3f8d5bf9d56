// Lights each pixel from its own G-buffer values.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common/display.glsl"
#include "common/view.glsl"
#include "common/lighting.glsl"

layout(binding = 1, input_attachment_index = 0) uniform subpassInput in_color;
layout(binding = 2, input_attachment_index = 1) uniform subpassInput in_normal;
layout(binding = 3, input_attachment_index = 2) uniform subpassInput in_finish;
layout(binding = 4, input_attachment_index = 3) uniform subpassInput in_glow;
layout(binding = 5, input_attachment_index = 4) uniform subpassInput in_depth;

layout(location = 0) out vec4 color;

void main()
{
    float depth = subpassLoad(in_depth).x;
    if (depth == 1.0) {
        color = vec4(0.0, 0.0, 0.0, 1.0);
        return;
    }
    vec3 position = view.eye.xyz + view_distance(depth) * ray_through(gl_FragCoord.xy);
    vec3 normal = normalize(2.0 * subpassLoad(in_normal).xyz - 1.0);
    vec3 finish = subpassLoad(in_finish).xyz;
    Surface surface = Surface(position, normal, subpassLoad(in_color).rgb, 1.0, finish.x, finish.y, finish.z);
    color = vec4(to_display(light_surface(surface) + subpassLoad(in_glow).rgb), 1.0);
}

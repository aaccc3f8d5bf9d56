// Lights a ball from every component of its varyings.

layout(location = 0) in VARYING normal;
layout(location = 1) in VARYING tangent;
layout(location = 2) in VARYING paint;

layout(location = 0) out vec4 color;

void main()
{
    const vec3 to_light = vec3(0.36, 0.48, 0.8);
    float sheen = dot(vec3(tangent), to_light);
    color = vec4(vec3(paint) * max(dot(vec3(normal), to_light), 0.1) + 0.1 * sheen * sheen, 1.0);
}

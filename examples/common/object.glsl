// Where an object is and what colour it has: struct ex_object.

layout(push_constant) uniform Object {
    vec4 position;
    vec4 rotation;
    vec4 tint;
} object;

vec3 rotate(vec3 direction)
{
    vec3 twice_cross = 2.0 * cross(object.rotation.xyz, direction);
    return direction + object.rotation.w * twice_cross + cross(object.rotation.xyz, twice_cross);
}

vec3 to_world(vec3 position)
{
    return object.position.xyz + object.position.w * rotate(position);
}

// One ball of a grid that fills the view, with three varyings of type VARYING.

layout(push_constant) uniform Grid {
    uvec2 count;
    float angle;
} grid;

layout(location = 0) in vec3 mesh_position;
layout(location = 1) in vec3 mesh_normal;
layout(location = 2) in vec3 mesh_tangent;
layout(location = 3) in vec2 mesh_uv;

layout(location = 0) out VARYING normal;
layout(location = 1) out VARYING tangent;
layout(location = 2) out VARYING paint;

vec3 turn(vec3 direction)
{
    float angle = grid.angle + float(gl_InstanceIndex);
    direction.yz = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * direction.yz;
    return direction;
}

void main()
{
    uvec2 cell = uvec2(uint(gl_InstanceIndex) % grid.count.x, uint(gl_InstanceIndex) / grid.count.x);
    vec3 position = turn(mesh_position);
    vec2 place = (vec2(cell) + 0.5 + 0.5 * vec2(position.x, -position.y)) / vec2(grid.count);
    normal = VARYING(turn(mesh_normal));
    tangent = VARYING(turn(mesh_tangent));
    paint = VARYING(vec3(place, mesh_uv.y));
    gl_Position = vec4(2.0 * place - 1.0, 0.5 - 0.4 * position.z, 1.0);
}

// Camera matrices, random numbers and noise.
#include "common/vectors.h"

struct ex_vec4 ex_rotation(struct ex_vec3 axis, float angle)
{
    return ex_extend(ex_scale(ex_normalize(axis), sinf(angle / 2)), cosf(angle / 2));
}

struct ex_camera ex_look_at(struct ex_vec3 eye, struct ex_vec3 target, float half_height, float aspect)
{
    struct ex_vec3 forward = ex_normalize(ex_subtract(target, eye));
    struct ex_vec3 right = ex_normalize(ex_cross(forward, (struct ex_vec3){0, 1, 0}));
    return (struct ex_camera){eye,        right, ex_cross(right, forward), forward, half_height * aspect,
                              half_height};
}

// The matrix row that gives `scale` x (distance from the eye along `axis`) + `offset`.
static struct ex_vec4 row(const struct ex_camera *camera, struct ex_vec3 axis, float scale, float offset)
{
    return ex_extend(ex_scale(axis, scale), offset - scale * ex_dot(axis, camera->eye));
}

static struct ex_mat4 projection(const struct ex_camera *camera, struct ex_vec4 z, struct ex_vec4 w)
{
    struct ex_vec4 x = row(camera, camera->right, 1 / camera->half_width, 0);
    struct ex_vec4 y = row(camera, camera->up, -1 / camera->half_height, 0);
    return (struct ex_mat4){{
        {x.x, y.x, z.x, w.x},
        {x.y, y.y, z.y, w.y},
        {x.z, y.z, z.z, w.z},
        {x.w, y.w, z.w, w.w},
    }};
}

struct ex_mat4 ex_perspective(const struct ex_camera *camera, float near, float far)
{
    float scale = far / (far - near);
    return projection(camera, row(camera, camera->forward, scale, -near * scale),
                      row(camera, camera->forward, 1, 0));
}

struct ex_mat4 ex_orthographic(const struct ex_camera *camera, float near, float far)
{
    float scale = 1 / (far - near);
    return projection(camera, row(camera, camera->forward, scale, -near * scale), (struct ex_vec4){.w = 1});
}

// Scatters whole numbers over [0, 1), by two rounds of multiplying and folding the high bits down.
static float scatter(uint32_t value)
{
    const uint32_t golden_ratio = 0x9e3779b1;
    value = (value ^ value >> 15) * golden_ratio;
    value = (value ^ value >> 13) * golden_ratio;
    return (float)((value ^ value >> 16) >> 8) * 0x1p-24F;
}

float ex_random(uint32_t *state, float least, float greatest)
{
    const uint32_t step = 0x3c6ef373;
    *state += step;
    return least + (greatest - least) * scatter(*state);
}

struct ex_vec3 ex_hue(float hue)
{
    float angle = 2 * EX_PI * hue;
    float third = 2 * EX_PI / 3;
    return (struct ex_vec3){(1 + cosf(angle)) / 2, (1 + cosf(angle - third)) / 2,
                            (1 + cosf(angle + third)) / 2};
}

static float lattice_value(uint32_t x, uint32_t y, uint32_t cells)
{
    return scatter(x % cells + (y % cells + cells * cells) * cells);
}

static float noise_octave(float u, float v, uint32_t cells)
{
    float x = (u - floorf(u)) * (float)cells;
    float y = (v - floorf(v)) * (float)cells;
    uint32_t left = (uint32_t)x;
    uint32_t top = (uint32_t)y;
    float across = ex_smoothstep(0, 1, x - (float)left);
    float down = ex_smoothstep(0, 1, y - (float)top);
    float upper =
        lattice_value(left, top, cells) * (1 - across) + lattice_value(left + 1, top, cells) * across;
    float lower =
        lattice_value(left, top + 1, cells) * (1 - across) + lattice_value(left + 1, top + 1, cells) * across;
    return upper * (1 - down) + lower * down;
}

float ex_noise(float u, float v, uint32_t cells, uint32_t octave_count)
{
    float sum = 0;
    float total_weight = 0;
    for (uint32_t octave = 0; octave < octave_count; octave++) {
        float weight = 1 / (float)(1U << octave);
        sum += weight * noise_octave(u, v, cells << octave);
        total_weight += weight;
    }
    return sum / total_weight;
}

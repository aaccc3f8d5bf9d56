// What the demo shows: a temple on a lake at sunset.
#pragma once

#include "common/field.h"
#include "demo/shapes.h"

enum {
    MAXIMUM_PROPS = 128,
    BUBBLE_COUNT = 7,
    SPARK_COUNT = 128
};

// The push constants of prop.glsl.
struct prop_constants {
    struct ex_object object;
    struct finish {
        float roughness, metalness, glow, grain;
    } finish;
};

struct prop {
    struct prop_constants constants;
    enum shape shape;
    float contact_radius; // of the soft shadow where it stands, or 0
    bool casts_shadow;
};

// The uniform block of world.glsl.
struct world {
    struct ex_mat4 world_to_shadow;
    struct ex_vec4 to_sun;
    float time_s;
};

enum viewpoint {
    FROM_EYE,
    FROM_BELOW_WATER,
    FROM_SUN,
    VIEWPOINT_COUNT
};

struct scene {
    struct ex_mesh shapes[SHAPE_COUNT];
    struct prop props[MAXIMUM_PROPS]; // a prop comes after the one it stands on
    uint32_t prop_count;
    struct prop *knot;
    struct ex_object water;
    struct ex_object bubbles[BUBBLE_COUNT]; // back to front
    struct ex_image grain, ripples, clouds;
    struct ex_buffer world, views[VIEWPOINT_COUNT], sparks;
};

void create_scene(struct ex_app *app, struct scene *scene);
void move_scene(const struct ex_app *app, struct scene *scene);

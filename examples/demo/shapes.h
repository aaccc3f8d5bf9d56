// The demo's meshes.
#pragma once

#include "common/mesh.h"

// All but the last two stand on y = 0.
enum shape {
    SHAPE_STEPS,
    SHAPE_COLUMN,
    SHAPE_ROOF,
    SHAPE_DOME,
    SHAPE_PEDESTAL,
    SHAPE_LANTERN,
    SHAPE_ROCK,
    SHAPE_CYPRESS,
    SHAPE_MOUNTAINS,
    SHAPE_FLAT,
    SHAPE_KNOT,
    SHAPE_BALL,
    SHAPE_COUNT,
};

void create_shapes(struct ex_app *app, struct ex_mesh shapes[SHAPE_COUNT]);
// SHAPE_FLAT cut into `cells` x `cells` squares: from -1 to 1 in x and z, facing up.
struct ex_mesh create_flat(struct ex_app *app, uint32_t cells);

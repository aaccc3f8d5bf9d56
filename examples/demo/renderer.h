// The demo's passes and pipelines, in a form that suits a tiler and a form that does not.
#pragma once

#include "demo/scene.h"

enum {
    BLOOM_STAGE_COUNT = 3
};

struct stage {
    struct ex_pass pass;
    struct ex_pipeline pipeline;
};

struct post {
    struct ex_image images[BLOOM_STAGE_COUNT];
    struct stage bloom[BLOOM_STAGE_COUNT];
    struct stage final;
};

struct renderer {
    bool careless;
    struct ex_image shadow_map, reflection, reflection_depth;
    struct ex_image samples, depth, resolved;
    struct stage shadow, mirror;
    struct ex_pipeline mirror_sky, move_sparks;
    struct ex_pass scene_pass;
    struct ex_pipeline solid, water, sky, mist, contact_shadow, bubble, spark;
    struct post post;

    // The careless form alone has these.
    struct ex_image positions, normals;
    struct stage depth_prepass;
    struct ex_pipeline alpha_tested;
    struct ex_pass translucent_pass;
    struct ex_mesh fine_water;
};

void create_renderer(struct ex_app *app, struct renderer *renderer, const struct scene *scene);
// `load` is what these passes do with targets that they overwrite completely.
void create_post(struct ex_app *app, struct post *post, const struct ex_image *source, enum ex_load load);
// Adds bloom and a vignette to the source, and writes the target.
void draw_post(const struct ex_app *app, const struct post *post);
// An attachment that later passes sample, `divisor` times smaller than the picture.
struct ex_image create_scene_image(struct ex_app *app, const char *name, uint32_t divisor);
// Gives a new image the layout that loading it, or keeping its layout, needs.
void prepare_for_loading(const struct ex_app *app, const struct ex_image *image);

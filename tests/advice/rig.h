/*
 * Lets a scene be written as the commands of one frame. Each call makes its objects in the first frame that
 * reaches it, and they are found again by the order of the calls.
 */
#pragma once

#include "common/pipeline.h"

#define RIG_MAX_OBJECTS 24

enum form {
    WRONG, /* It provokes the finding. */
    FIXED, /* The advised change is made. */
    NEAR,  /* Much the same, but the advice would be false. */
};

struct rig {
    struct ex_app *app;
    enum form form;
    struct ex_image *target;
    const struct ex_pass *pass;
    uint32_t subpass;
    uint32_t image_count, pass_count, pipeline_count;
    struct ex_image images[RIG_MAX_OBJECTS];
    struct ex_pass passes[RIG_MAX_OBJECTS];
    struct ex_pipeline pipelines[RIG_MAX_OBJECTS];
};

enum shader {
    PAINT,
    CUTOUT,
    SHADER_DEPTH,
    THREE_TARGETS,
    SAMPLE,
    INPUT,
    SAMPLE_IN_VERTICES,
    DEPTH_ALONE
};

/* All zeros is an opaque box over the whole picture. */
struct box {
    float left, right; /* From 0 to 1; a right of 0 stands for 1. */
    float depth;
    enum ex_depth test;
    bool blends;
    bool stays_opaque; /* Though it blends. */
    enum shader shader;
    const struct ex_image *source;
    int32_t reach_px; /* The width of holes, or how far a sample reaches. */
    uint32_t cells;
    uint32_t instances;
    const char *label;
};

/* Of the picture's size, with attachment usage besides. */
struct ex_image *rig_image(struct rig *rig, const char *name, struct ex_image_info info);
void rig_begin(struct rig *rig, struct ex_pass_info info);
void rig_next_subpass(struct rig *rig);
void rig_draw(struct rig *rig, struct box box);
void rig_end(struct rig *rig);
/* A pass with one draw. */
void rig_pass(struct rig *rig, struct ex_pass_info info, struct box box);
/* It changes the image, which has storage usage; with NULL, a buffer of its own. */
void rig_dispatch(struct rig *rig, const struct ex_image *image);

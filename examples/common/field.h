// The scene that most examples draw: a field of stone spheres, in no order, that fills the view.
#pragma once

#include "common/mesh.h"
#include "common/pipeline.h"

enum {
    EX_LIGHT_COUNT = 4
};

struct ex_light {
    struct ex_vec4 position; // w: its reach, where that is limited
    struct ex_vec4 color;
};

// The uniform block of view.glsl.
struct ex_view {
    struct ex_mat4 world_to_clip;
    struct ex_vec4 eye;
    struct ex_vec4 ray_corner, ray_per_x, ray_per_y; // the ray through each pixel, 1 long along the view
    struct ex_light lights[EX_LIGHT_COUNT];
};

// The push constants of object.glsl.
struct ex_object {
    struct ex_vec4 position; // w: scale
    struct ex_vec4 rotation;
    struct ex_vec4 tint;
};

// Zero means the default.
struct ex_field_info {
    uint32_t object_count; // 600
    uint32_t detail;       // 16; an object has 2 x detail x detail triangles
    uint32_t map_side_px;  // 512
    float crowding; // 1.1: an object's radius over the distance between neighbours, as the eye sees them
};

struct ex_field {
    struct ex_mesh mesh;
    struct ex_object *objects;
    uint32_t object_count;
    struct ex_buffer view;
    struct ex_image color_map, normal_map, finish_map;
    VkSampler sampler;
    struct ex_bindings bindings; // the view, then the three maps
};

// `info` may be null.
struct ex_field *ex_create_field(struct ex_app *app, const struct ex_field_info *info);
void ex_destroy_field(struct ex_field *field);
// Bindings like the field's own with another colour map, and `extra` ones from number 4.
struct ex_bindings ex_field_bindings(struct ex_app *app, const struct ex_field *field,
                                     const struct ex_image *color_map, const struct ex_binding *extra,
                                     uint32_t extra_count);
// An opaque pipeline for the field's objects, to adjust and create.
struct ex_pipeline_info ex_field_pipeline(const struct ex_field *field, const struct ex_pass *pass,
                                          struct ex_shader fragment);
// The vertex shader that places an ex_object.
struct ex_shader ex_object_shader(void);
// A shader that lights the field's material and encodes the result for display.
struct ex_shader ex_lit_shader(void);

// Moves the camera and the lights to where they are in this frame.
void ex_move_view(const struct ex_app *app, const struct ex_buffer *buffer);
void ex_draw_field(const struct ex_app *app, const struct ex_field *field,
                   const struct ex_pipeline *pipeline);
// One draw for each object.
void ex_draw_objects(const struct ex_app *app, const struct ex_pipeline *pipeline, const struct ex_mesh *mesh,
                     const struct ex_object *objects, uint32_t count);

// A point in the field: x and y from -1 to 1 across the view, and `depth` from 0 (front) to 1 (back).
struct ex_vec3 ex_field_point(const struct ex_app *app, float x, float y, float depth);
// Fills in everything but the lights.
void ex_set_view(struct ex_view *view, const struct ex_camera *camera, VkExtent2D size);
float ex_aspect(VkExtent2D size);

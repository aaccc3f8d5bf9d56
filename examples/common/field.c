// Lays out, animates and draws the field of spheres.
#include "common/field.h"

#include "common/texture.h"
#include "lit.frag.h"
#include "object.vert.h"

#include <stdlib.h>

enum {
    MAP_SIDE_PX = 512,
    FIELD_BINDING_COUNT = 4
};

static const float half_view_height = 0.45F;
static const float front_distance = 12;
static const float back_distance = 24;
// view.glsl repeats these two.
static const float near_plane = 0.5F;
static const float far_plane = 200;

float ex_aspect(VkExtent2D size)
{
    return (float)size.width / (float)size.height;
}

struct ex_vec3 ex_field_point(const struct ex_app *app, float x, float y, float depth)
{
    float distance = front_distance + depth * (back_distance - front_distance);
    float half_height = half_view_height * distance;
    return (struct ex_vec3){x * half_height * ex_aspect(app->settings.size), y * half_height, -distance};
}

static void shuffle(struct ex_object *objects, uint32_t count, uint32_t *random)
{
    for (uint32_t left = count; left > 1; left--) {
        uint32_t pick = (uint32_t)ex_random(random, 0, (float)left) % left;
        struct ex_object swapped = objects[pick];
        objects[pick] = objects[left - 1];
        objects[left - 1] = swapped;
    }
}

// A sheared lattice spreads any number of objects evenly over the screen; depth and order are random.
static void place_objects(const struct ex_app *app, struct ex_field *field, float crowding)
{
    const double golden_ratio = 0.6180339887498949;
    const float margin = 1.04F;
    float count = (float)field->object_count;
    float spacing = 2 * margin * half_view_height * sqrtf(ex_aspect(app->settings.size) / count);
    uint32_t random = 1;
    for (uint32_t index = 0; index < field->object_count; index++) {
        float x = 2 * ((float)index + 0.5F) / count - 1;
        float y = 2 * (float)fmod(index * golden_ratio, 1) - 1;
        struct ex_vec3 position = ex_field_point(app, margin * x, margin * y, ex_random(&random, 0, 1));
        struct ex_vec3 axis = ex_hue(ex_random(&random, 0, 1));
        struct ex_vec3 tint = ex_mix(ex_hue(ex_random(&random, 0, 1)), (struct ex_vec3){1, 1, 1}, 0.3F);
        field->objects[index] = (struct ex_object){
            .position = ex_extend(position, crowding * spacing * -position.z),
            .rotation = ex_rotation(axis, ex_random(&random, 0, 2 * EX_PI)),
            .tint = ex_extend(tint, 1),
        };
    }
    shuffle(field->objects, field->object_count, &random);
}

struct ex_bindings ex_field_bindings(struct ex_app *app, const struct ex_field *field,
                                     const struct ex_image *color_map, const struct ex_binding *extra,
                                     uint32_t extra_count)
{
    struct ex_binding bindings[EX_MAXIMUM_BINDINGS] = {
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, .buffer = &field->view},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = color_map, field->sampler},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = &field->normal_map, field->sampler},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = &field->finish_map, field->sampler},
    };
    for (uint32_t index = 0; index < extra_count; index++)
        bindings[FIELD_BINDING_COUNT + index] = extra[index];
    return ex_create_bindings(app, bindings, FIELD_BINDING_COUNT + extra_count);
}

struct ex_field *ex_create_field(struct ex_app *app, const struct ex_field_info *info)
{
    struct ex_field *field = ex_allocate(1, sizeof *field);
    uint32_t detail = info && info->detail ? info->detail : 16;
    field->mesh =
        ex_create_mesh(app, &(struct ex_mesh_info){ex_sphere, detail, detail + 1, .has_poles = true});
    field->object_count = info && info->object_count ? info->object_count : 600;
    field->objects = ex_allocate(field->object_count, sizeof *field->objects);
    place_objects(app, field, info && info->crowding > 0 ? info->crowding : 1.1F);

    uint32_t side_px = info && info->map_side_px ? info->map_side_px : MAP_SIDE_PX;
    const VkExtent2D map_size = {side_px, side_px};
    field->color_map = ex_create_texture(app, ex_stone_color, map_size, true);
    field->normal_map = ex_create_texture(app, ex_stone_normal, map_size, true);
    field->finish_map = ex_create_texture(app, ex_stone_finish, map_size, true);
    field->sampler = ex_create_sampler(app, VK_SAMPLER_ADDRESS_MODE_REPEAT, false);
    field->view = ex_create_buffer(app, sizeof(struct ex_view), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    field->bindings = ex_field_bindings(app, field, &field->color_map, NULL, 0);
    return field;
}

void ex_destroy_field(struct ex_field *field)
{
    free(field->objects);
    free(field);
}

struct ex_pipeline_info ex_field_pipeline(const struct ex_field *field, const struct ex_pass *pass,
                                          struct ex_shader fragment)
{
    return (struct ex_pipeline_info){
        .vertex = ex_object_shader(),
        .fragment = fragment,
        .bindings = &field->bindings,
        .pass = pass,
        .mesh_input = true,
        .cull = VK_CULL_MODE_BACK_BIT,
        .depth = EX_DEPTH_WRITE,
    };
}

struct ex_shader ex_object_shader(void)
{
    return EX_SHADER(object_vert);
}

struct ex_shader ex_lit_shader(void)
{
    return EX_SHADER(lit_frag);
}

void ex_set_view(struct ex_view *view, const struct ex_camera *camera, VkExtent2D size)
{
    struct ex_vec3 right = ex_scale(camera->right, camera->half_width);
    struct ex_vec3 up = ex_scale(camera->up, camera->half_height);
    view->world_to_clip = ex_perspective(camera, near_plane, far_plane);
    view->eye = ex_extend(camera->eye, 1);
    view->ray_corner = ex_extend(ex_add(camera->forward, ex_subtract(up, right)), 0);
    view->ray_per_x = ex_extend(ex_scale(right, 2 / (float)size.width), 0);
    view->ray_per_y = ex_extend(ex_scale(up, -2 / (float)size.height), 0);
}

void ex_move_view(const struct ex_app *app, const struct ex_buffer *buffer)
{
    static const struct ex_vec4 light_colors[EX_LIGHT_COUNT] = {
        {260, 220, 170}, {60, 100, 190}, {150, 70, 50}, {60, 110, 90}};
    struct ex_view *view = buffer->data;
    struct ex_vec3 eye = {0.6F * sinf(2 * app->time_s), 0.4F * sinf(3 * app->time_s), 0};
    struct ex_camera camera =
        ex_look_at(eye, ex_field_point(app, 0, 0, 0.5F), half_view_height, ex_aspect(app->settings.size));
    ex_set_view(view, &camera, app->settings.size);
    for (uint32_t index = 0; index < EX_LIGHT_COUNT; index++) {
        float angle = 1 + app->time_s + 2 * EX_PI * (float)index / EX_LIGHT_COUNT;
        view->lights[index] = (struct ex_light){{9 * cosf(angle), 6 * sinf(angle), -5}, light_colors[index]};
    }
}

void ex_draw_objects(const struct ex_app *app, const struct ex_pipeline *pipeline, const struct ex_mesh *mesh,
                     const struct ex_object *objects, uint32_t count)
{
    ex_bind(app, pipeline);
    ex_bind_mesh(app, mesh);
    for (uint32_t index = 0; index < count; index++) {
        ex_push(app, pipeline, &objects[index], sizeof objects[index]);
        vkCmdDrawIndexed(app->commands, mesh->index_count, 1, 0, 0, 0);
    }
}

void ex_draw_field(const struct ex_app *app, const struct ex_field *field, const struct ex_pipeline *pipeline)
{
    ex_draw_objects(app, pipeline, &field->mesh, field->objects, field->object_count);
}

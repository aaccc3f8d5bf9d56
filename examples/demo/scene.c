// Paints the demo's textures, and places and animates what is in it.
#include "demo/scene.h"

#include "common/texture.h"

enum {
    COLUMN_COUNT = 10,
    LANTERN_COUNT = 26
};

struct material {
    struct ex_vec4 color;
    struct finish finish;
};

static const struct material marble = {{0.86F, 0.8F, 0.72F, 1}, {0.45F, 0, 0, 0.12F}};
static const struct material copper = {{0.1F, 0.42F, 0.4F, 1}, {0.38F, 0.35F, 0, 0.1F}};
static const struct material gold = {{1, 0.68F, 0.25F, 1}, {0.3F, 1, 0.12F, 0}};
static const struct material granite = {{0.13F, 0.12F, 0.12F, 1}, {0.8F, 0, 0, 0.9F}};
static const struct material foliage = {{0.05F, 0.12F, 0.035F, 1}, {0.85F, 0, 0, 1.8F}};
static const struct material hillside = {{0.07F, 0.07F, 0.1F, 1}, {1, 0, 0, 0}};
static const struct material paper = {{1, 0.27F, 0.04F, 1}, {0.9F, 0, 3, 0}};
static const struct material flame = {{1, 0.62F, 0.28F, 1}, {0.9F, 0, 14, 0}};

static const struct ex_vec3 up = {0, 1, 0};
static const struct ex_vec3 flame_position = {0, 3.25F, 0};
static const float floor_height = 1.05F;

// Veins in x, and a direction to tilt the normal in the rest.
static struct ex_vec4 grain_pattern(float u, float v)
{
    float vein = ex_smoothstep(0, 0.05F, fabsf(ex_noise(u, v, 3, 5) - 0.5F));
    float shade = (0.78F + 0.22F * vein) * (0.75F + 0.25F * ex_noise(u, v, 6, 4));
    return (struct ex_vec4){shade, ex_noise(u, v, 21, 2), ex_noise(u, v, 22, 2), ex_noise(u, v, 23, 2)};
}

static float ripple_height(float u, float v)
{
    return 0.04F * ex_noise(u, v, 8, 3);
}

static struct ex_vec4 ripple_pattern(float u, float v)
{
    return ex_relief_normal(ripple_height, u, v);
}

static struct ex_vec4 cloud_pattern(float u, float v)
{
    return (struct ex_vec4){ex_noise(u, v, 5, 6), 0, 0, 1};
}

static struct prop *add_prop(struct scene *scene, enum shape shape, const struct material *material,
                             struct ex_vec4 position_and_scale)
{
    if (scene->prop_count == MAXIMUM_PROPS)
        ex_fail("the scene has more than %d props", MAXIMUM_PROPS);
    struct prop *prop = &scene->props[scene->prop_count++];
    // Turning each prop differently hides that they share meshes.
    struct ex_object object = {position_and_scale, ex_rotation(up, (float)scene->prop_count),
                               material->color};
    *prop = (struct prop){{object, material->finish}, shape, .casts_shadow = material->finish.glow < 1};
    return prop;
}

static void add_temple(struct scene *scene)
{
    const float column_ring = 3.33F;
    const float roof_height = floor_height + 4.2F;
    add_prop(scene, SHAPE_STEPS, &marble, (struct ex_vec4){0, 0, 0, 1});
    for (uint32_t index = 0; index < COLUMN_COUNT; index++) {
        float angle = 2 * EX_PI * ((float)index + 0.5F) / COLUMN_COUNT;
        struct ex_vec4 place = {column_ring * sinf(angle), floor_height, column_ring * cosf(angle), 1};
        add_prop(scene, SHAPE_COLUMN, &marble, place)->contact_radius = 0.72F;
    }
    add_prop(scene, SHAPE_PEDESTAL, &marble, (struct ex_vec4){0, floor_height, 0, 1})->contact_radius = 1.5F;
    add_prop(scene, SHAPE_ROOF, &marble, (struct ex_vec4){0, roof_height, 0, 1});
    add_prop(scene, SHAPE_DOME, &copper, (struct ex_vec4){0, roof_height + 1.3F, 0, 3.2F});
    add_prop(scene, SHAPE_BALL, &gold, (struct ex_vec4){0, roof_height + 4.45F, 0, 0.2F});
    add_prop(scene, SHAPE_BALL, &flame, ex_extend(flame_position, 0.2F));
    scene->knot = add_prop(scene, SHAPE_KNOT, &gold, ex_extend(flame_position, 1.1F));
}

static void add_islands(struct scene *scene)
{
    static const struct island {
        float x, z, radius;
        uint32_t tree_count;
    } islands[] = {
        {8.5F, -3, 4.2F, 4}, {14, -9, 4.5F, 3},   {-6, -6, 3.2F, 2},     {-30, -30, 6, 4},
        {6, 3, 1.6F, 0},     {-6.2F, 2, 1.3F, 0}, {7.8F, 4.2F, 0.7F, 0}, {-8, 3.4F, 0.6F, 0},
    };
    uint32_t random = 11;
    for (uint32_t index = 0; index < EX_COUNT(islands); index++) {
        const struct island *island = &islands[index];
        add_prop(scene, SHAPE_ROCK, &granite, (struct ex_vec4){island->x, 0, island->z, island->radius});
        for (uint32_t tree = 0; tree < island->tree_count; tree++) {
            float across = ((float)tree + 0.5F) / (float)island->tree_count - 0.5F;
            float x = island->x + 1.1F * island->radius * across;
            float z = island->z + island->radius * ex_random(&random, -0.3F, 0.3F);
            float height = ex_random(&random, 5, 8.5F) * (1 - 0.6F * fabsf(across));
            add_prop(scene, SHAPE_CYPRESS, &foliage, (struct ex_vec4){x, 0.2F * island->radius, z, height});
        }
    }
    add_prop(scene, SHAPE_MOUNTAINS, &hillside, (struct ex_vec4){0, 0, 0, 165})->casts_shadow = false;
}

static void add_lanterns(struct scene *scene)
{
    uint32_t random = 5;
    for (uint32_t index = 0; index < LANTERN_COUNT; index++) {
        float angle = 2 * EX_PI * ((float)index + ex_random(&random, 0, 1)) / LANTERN_COUNT;
        float radius = ex_random(&random, 6.5F, 13);
        add_prop(scene, SHAPE_LANTERN, &paper,
                 (struct ex_vec4){radius * sinf(angle), 0, radius * cosf(angle), 0.13F});
    }
}

void create_scene(struct ex_app *app, struct scene *scene)
{
    create_shapes(app, scene->shapes);
    add_temple(scene);
    add_islands(scene);
    add_lanterns(scene);
    scene->water = (struct ex_object){{0, 0, 0, 130}, ex_rotation(up, 0)};

    scene->grain = ex_create_texture(app, grain_pattern, (VkExtent2D){512, 512}, true);
    scene->ripples = ex_create_texture(app, ripple_pattern, (VkExtent2D){256, 256}, true);
    scene->clouds = ex_create_texture(app, cloud_pattern, (VkExtent2D){512, 512}, true);
    scene->world = ex_create_buffer(app, sizeof(struct world), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    scene->sparks =
        ex_create_buffer(app, SPARK_COUNT * sizeof(struct ex_vec4), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    for (uint32_t index = 0; index < VIEWPOINT_COUNT; index++)
        scene->views[index] =
            ex_create_buffer(app, sizeof(struct ex_view), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
}

static void move_eye(const struct ex_app *app, const struct scene *scene)
{
    float angle = 0.3F * sinf(0.3F * app->time_s) - 0.06F;
    struct ex_vec3 eye = {21 * sinf(angle), 2.3F, 21 * cosf(angle)};
    struct ex_camera camera =
        ex_look_at(eye, (struct ex_vec3){-2.2F, 2.7F, 0}, 0.385F, ex_aspect(app->settings.size));
    struct ex_view view = {
        .lights =
            {
                {ex_extend(flame_position, 0), {42, 21, 7}},
                {{-3.5F, 0.9F, 6.5F}, {5, 2, 0.5F}},
                {{4.5F, 0.9F, 6}, {5, 2, 0.5F}},
                {{8, 1.5F, 2.5F}, {7, 2.8F, 0.7F}},
            },
    };
    ex_set_view(&view, &camera, app->settings.size);
    *(struct ex_view *)scene->views[FROM_EYE].data = view;

    // The reflection is the same view of a world turned upside down, at half the size.
    ex_set_view(&view, &camera, ex_blocks(app->settings.size, 2));
    struct ex_vec4 *y_column = &view.world_to_clip.columns[1];
    *y_column = (struct ex_vec4){-y_column->x, -y_column->y, -y_column->z, -y_column->w};
    view.eye.y *= -1;
    view.ray_corner.y *= -1;
    view.ray_per_x.y *= -1;
    view.ray_per_y.y *= -1;
    *(struct ex_view *)scene->views[FROM_BELOW_WATER].data = view;
}

static void move_sun(const struct ex_app *app, const struct scene *scene)
{
    struct ex_vec3 to_sun = ex_normalize((struct ex_vec3){-0.6F, 0.13F, -1});
    struct ex_vec3 centre = {2, 3, 0};
    struct ex_camera camera = ex_look_at(ex_add(centre, ex_scale(to_sun, 40)), centre, 10, 2);
    struct ex_mat4 world_to_shadow = ex_orthographic(&camera, 0, 80);
    *(struct ex_view *)scene->views[FROM_SUN].data = (struct ex_view){world_to_shadow};
    *(struct world *)scene->world.data = (struct world){world_to_shadow, ex_extend(to_sun, 0), app->time_s};
}

static void move_bubbles(const struct ex_app *app, struct scene *scene)
{
    // The camera stays on the +z side, so this order is back to front.
    static const struct ex_vec4 homes[BUBBLE_COUNT] = {
        {-7.5F, 6.8F, 1, 0.4F}, {5.6F, 6.6F, 3, 0.5F},  {-5.2F, 5.2F, 4.5F, 0.55F}, {4.4F, 4.4F, 6, 0.32F},
        {-6.9F, 3.6F, 7, 0.3F}, {3.3F, 2.6F, 9, 0.62F}, {-4.6F, 1.9F, 11, 0.5F},
    };
    for (uint32_t index = 0; index < BUBBLE_COUNT; index++) {
        scene->bubbles[index] = (struct ex_object){homes[index], ex_rotation(up, 0)};
        scene->bubbles[index].position.y += 0.25F * sinf(app->time_s + (float)index);
    }
}

void move_scene(const struct ex_app *app, struct scene *scene)
{
    move_eye(app, scene);
    move_sun(app, scene);
    move_bubbles(app, scene);
    scene->knot->constants.object.rotation = ex_rotation(up, 0.3F + 0.6F * app->time_s);
}

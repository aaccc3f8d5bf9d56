// Tiled light culling. A compute shader finds the lights that reach each block of pixels, and lights the
// block from a G-buffer. As a tile shader it runs inside the render pass, and the G-buffer never leaves the
// tile.
#include "common/field.h"
#include "common/tile_shading.h"
#include "lights_in_memory.comp.h"
#include "lights_on_tile.comp.h"
#include "slim_gbuffer.frag.h"

enum way {
    ON_TILE,
    IN_MEMORY
};
// lights.glsl repeats the first two.
enum {
    LAMP_COUNT = 256,
    BLOCK_SIDE_PX = 16,
    GROUPS_ACROSS_TILE = 2
};

static void move_lamps(const struct ex_app *app, struct ex_light *lamps)
{
    const float reach = 2.5F;
    const float brightness = 3;
    uint32_t random = 4;
    for (uint32_t index = 0; index < LAMP_COUNT; index++) {
        float angle = app->time_s + ex_random(&random, 0, 2 * EX_PI);
        float x = ex_random(&random, -1, 1) + 0.1F * cosf(angle);
        float y = ex_random(&random, -1, 1) + 0.1F * sinf(angle);
        lamps[index].position = ex_extend(ex_field_point(app, x, y, ex_random(&random, -0.2F, 0.5F)), reach);
        lamps[index].color = ex_extend(ex_scale(ex_hue(ex_random(&random, 0, 1)), brightness), 0);
    }
}

static void light_on_tile(const struct ex_app *app, const struct ex_pipeline *lighting)
{
    ex_begin_per_tile(app);
    ex_bind(app, lighting);
    vkCmdDispatch(app->commands, GROUPS_ACROSS_TILE, GROUPS_ACROSS_TILE, 1);
    ex_end_per_tile(app);
}

static void light_in_memory(const struct ex_app *app, const struct ex_pipeline *lighting)
{
    ex_dispatch(app, "lighting", lighting, ex_blocks(app->settings.size, BLOCK_SIDE_PX));
    ex_barrier(app, (struct ex_scope){VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT},
               (struct ex_scope){VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT});
}

int main(int argc, char **argv)
{
    uint32_t way = ON_TILE;
    const struct ex_option options[] = {
        {"--way", "a tile shader, or a dispatch after the pass (tile)", &way, "tile|memory"},
        {0},
    };
    struct ex_program program = {"Culls 256 lights for each block of pixels, and lights it.",
                                 .options = options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    bool on_tile = way == ON_TILE;
    struct ex_app *app = ex_open_for_tile_shading(&settings, on_tile);
    struct ex_field *field = ex_create_field(app, NULL);

    // The target holds each surface's colour until lighting overwrites it.
    const VkSampleCountFlagBits one = VK_SAMPLE_COUNT_1_BIT;
    struct ex_image normals =
        ex_create_attachment(app, VK_FORMAT_R8G8B8A8_UNORM, one, VK_IMAGE_USAGE_STORAGE_BIT);
    struct ex_image distances =
        ex_create_attachment(app, VK_FORMAT_R32_SFLOAT, one, VK_IMAGE_USAGE_STORAGE_BIT);
    struct ex_image depth =
        ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, one, VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT);
    enum ex_store gbuffer_store = on_tile ? EX_DISCARD : EX_STORE;
    struct ex_pass_info pass_info = {
        .label = on_tile ? "G-buffer and lighting" : "G-buffer",
        .attachments = {{&app->target, EX_CLEAR, EX_STORE},
                        {&normals, EX_CLEAR, gbuffer_store},
                        {&distances, EX_CLEAR, gbuffer_store},
                        {&depth, EX_CLEAR, EX_DISCARD}},
    };
    struct ex_pass pass = on_tile ? ex_describe_rendering(&pass_info) : ex_create_pass(app, &pass_info);
    struct ex_pipeline_info geometry_info = ex_field_pipeline(field, &pass, EX_SHADER(slim_gbuffer_frag));
    struct ex_pipeline geometry = ex_create_pipeline(app, &geometry_info);

    struct ex_buffer lamps =
        ex_create_buffer(app, LAMP_COUNT * sizeof(struct ex_light), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    const struct ex_binding resources[] = {
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, &field->view},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &lamps},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = &app->target},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = &normals},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = &distances},
    };
    struct ex_bindings bindings = ex_create_bindings(app, resources, EX_COUNT(resources));
    struct ex_pipeline lighting = ex_create_compute_pipeline(
        app, on_tile ? EX_SHADER(lights_on_tile_comp) : EX_SHADER(lights_in_memory_comp), &bindings);

    while (ex_begin_frame(app)) {
        ex_move_view(app, &field->view);
        move_lamps(app, lamps.data);
        if (on_tile)
            ex_begin_tile_pass(app, &pass);
        else
            ex_begin_pass(app, &pass);
        ex_draw_field(app, field, &geometry);
        ex_push(app, &lighting, &settings.size, sizeof settings.size);
        if (on_tile) {
            light_on_tile(app, &lighting);
            ex_end_rendering(app, &pass);
        } else {
            ex_end_pass(app);
            light_in_memory(app, &lighting);
        }
        ex_end_frame(app);
    }
    ex_destroy_field(field);
    ex_close(app);
    return 0;
}

// Automatic exposure from the picture's mean luminance. A tile shader sums each tile with subgroup operations
// before it is stored; the conventional way reads the whole picture back in.
#include "common/field.h"
#include "common/tile_shading.h"
#include "exposed.frag.h"
#include "luminance_in_memory.comp.h"
#include "luminance_on_tile.comp.h"

#include <stdio.h>

enum way {
    ON_TILE,
    IN_MEMORY
};
enum {
    BLOCK_SIDE_PX = 8
};

// The storage buffer of meter.glsl.
struct meter {
    VkExtent2D screen_size;
    float exposure;
    uint32_t sums[]; // one for each row of the screen, so that none can overflow
};

// Gives the mean from 0 to 255, and clears the sums.
static double take_mean(struct meter *meter)
{
    double total = 0;
    for (uint32_t row = 0; row < meter->screen_size.height; row++) {
        total += meter->sums[row];
        meter->sums[row] = 0;
    }
    return total / meter->screen_size.width / meter->screen_size.height;
}

static struct ex_buffer create_meter(struct ex_app *app)
{
    VkExtent2D size = app->settings.size;
    struct ex_buffer buffer = ex_create_buffer(app, sizeof(struct meter) + size.height * sizeof(uint32_t),
                                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    struct meter *meter = buffer.data;
    meter->screen_size = size;
    meter->exposure = 1;
    take_mean(meter);
    return buffer;
}

static void measure_on_tile(const struct ex_app *app, const struct ex_pipeline *pipeline)
{
    // An area dispatch: the driver launches enough invocations to cover each tile.
    VkDispatchTileInfoQCOM info = {.sType = VK_STRUCTURE_TYPE_DISPATCH_TILE_INFO_QCOM};
    ex_begin_per_tile(app);
    ex_bind(app, pipeline);
    EX_FUNCTION(app, vkCmdDispatchTileQCOM)(app->commands, &info);
    ex_end_per_tile(app);
}

int main(int argc, char **argv)
{
    uint32_t way = ON_TILE;
    const struct ex_option options[] = {
        {"--way", "a tile shader, or a dispatch after the pass (tile)", &way, "tile|memory"},
        {0},
    };
    struct ex_program program = {"Measures each frame's mean luminance, and exposes the next by it.",
                                 .options = options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    bool on_tile = way == ON_TILE;
    struct ex_app *app = ex_open_for_tile_shading(&settings, on_tile);
    struct ex_field *field = ex_create_field(app, NULL);

    struct ex_buffer meter_buffer = create_meter(app);
    const struct ex_binding resources[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &meter_buffer},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = &app->target},
    };
    struct ex_bindings bindings =
        ex_field_bindings(app, field, &field->color_map, resources, EX_COUNT(resources));
    struct ex_pipeline measure = ex_create_compute_pipeline(
        app, on_tile ? EX_SHADER(luminance_on_tile_comp) : EX_SHADER(luminance_in_memory_comp), &bindings);

    struct ex_image depth = ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, VK_SAMPLE_COUNT_1_BIT,
                                                 VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT);
    struct ex_pass_info pass_info = {"scene",
                                     {{&app->target, EX_CLEAR, EX_STORE}, {&depth, EX_CLEAR, EX_DISCARD}}};
    struct ex_pass pass = on_tile ? ex_describe_rendering(&pass_info) : ex_create_pass(app, &pass_info);
    struct ex_pipeline_info scene_info = ex_field_pipeline(field, &pass, EX_SHADER(exposed_frag));
    scene_info.bindings = &bindings;
    struct ex_pipeline scene = ex_create_pipeline(app, &scene_info);

    const double wanted_mean = 140;
    double mean = 0;
    while (ex_begin_frame(app)) {
        ex_move_view(app, &field->view);
        if (on_tile) {
            ex_begin_tile_pass(app, &pass);
            ex_draw_field(app, field, &scene);
            measure_on_tile(app, &measure);
            ex_end_rendering(app, &pass);
        } else {
            ex_begin_pass(app, &pass);
            ex_draw_field(app, field, &scene);
            ex_end_pass(app);
            ex_dispatch(app, "luminance", &measure, ex_blocks(settings.size, BLOCK_SIDE_PX));
        }
        ex_end_frame(app);

        struct meter *meter = meter_buffer.data;
        mean = take_mean(meter);
        meter->exposure *= (float)(wanted_mean / fmax(mean, 1));
    }
    printf("mean luminance: %.4f\n", mean);
    ex_destroy_field(field);
    ex_close(app);
    return 0;
}

// Three opaque full-screen layers. An immediate-mode GPU pays for every layer, and a tiler for the nearest.
#include "common/pipeline.h"
#include "common/texture.h"
#include "layer.frag.h"
#include "layer.vert.h"

enum {
    LAYER_COUNT = 3,
    TEXTURE_SIDE_PX = 1024
};

// The push constants of layer.vert.
struct layer {
    struct ex_vec4 tint;
    float depth;
    float angle;
    float aspect;
};

static void draw_layer(const struct ex_app *app, const struct ex_pipeline *pipeline, uint32_t from_back)
{
    float nearness = (float)(from_back + 1) / (LAYER_COUNT + 1);
    struct layer layer = {
        .tint = ex_extend(ex_mix(ex_hue(nearness), (struct ex_vec3){1, 1, 1}, 0.5F), 1),
        .depth = 1 - nearness,
        .angle = nearness * (0.4F + app->time_s),
        .aspect = (float)app->settings.size.width / (float)app->settings.size.height,
    };
    ex_push(app, pipeline, &layer, sizeof layer);
    ex_draw_screen(app, pipeline);
}

int main(int argc, char **argv)
{
    static const char orders[] = "012|021|102|120|201|210";
    uint32_t order = 0;
    const struct ex_option options[] = {
        {"--order", "the order of drawing; 0 is the farthest layer (012)", &order, orders},
        {0},
    };
    struct ex_program program = {
        "Draws three opaque, textured layers over the whole screen.", {2400, 1080}, options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    const char *digits = orders + (size_t)order * (LAYER_COUNT + 1);
    struct ex_app *app = ex_open(&settings, NULL);

    struct ex_image depth = ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, VK_SAMPLE_COUNT_1_BIT,
                                                 VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT);
    struct ex_pass_info pass_info = {
        .label = "layers",
        .attachments = {{&app->target, EX_CLEAR, EX_STORE}, {&depth, EX_CLEAR, EX_DISCARD}},
    };
    struct ex_pass pass = ex_create_pass(app, &pass_info);

    struct ex_image texture =
        ex_create_texture(app, ex_stone_color, (VkExtent2D){TEXTURE_SIDE_PX, TEXTURE_SIDE_PX}, true);
    struct ex_binding binding = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = &texture,
                                 ex_create_sampler(app, VK_SAMPLER_ADDRESS_MODE_REPEAT, false)};
    struct ex_bindings bindings = ex_create_bindings(app, &binding, 1);
    struct ex_pipeline_info pipeline_info = {
        .vertex = EX_SHADER(layer_vert),
        .fragment = EX_SHADER(layer_frag),
        .bindings = &bindings,
        .pass = &pass,
        .depth = EX_DEPTH_WRITE,
    };
    struct ex_pipeline pipeline = ex_create_pipeline(app, &pipeline_info);

    while (ex_begin_frame(app)) {
        ex_begin_pass(app, &pass);
        for (uint32_t index = 0; index < LAYER_COUNT; index++)
            draw_layer(app, &pipeline, (uint32_t)(digits[index] - '0'));
        ex_end_pass(app);
        ex_end_frame(app);
    }
    ex_close(app);
    return 0;
}

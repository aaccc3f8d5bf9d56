// What a test suite does: many tiny passes, each submitted, waited for and read back.
#include "common/picture.h"
#include "common/pipeline.h"
#include "common/vectors.h"
#include "swatch.frag.h"
#include "swatch.vert.h"

#include <string.h>

enum {
    SWATCH_SIDE_PX = 64
};

// The uniform block of swatch.vert.
struct swatch {
    struct ex_vec4 tint;
    float angle;
};

static void paste(const uint8_t *swatch, uint8_t *picture, VkExtent2D size, size_t left, size_t top)
{
    size_t width = size.width - left < SWATCH_SIDE_PX ? size.width - left : SWATCH_SIDE_PX;
    for (size_t row = 0; row < SWATCH_SIDE_PX && top + row < size.height; row++)
        memcpy(picture + ((top + row) * size.width + left) * EX_RGBA8_B,
               swatch + row * SWATCH_SIDE_PX * EX_RGBA8_B, width * EX_RGBA8_B);
}

int main(int argc, char **argv)
{
    struct ex_program program = {"Draws and reads back one pass for each 64x64 square of the picture.",
                                 {1280, 960}};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    struct ex_app *app =
        ex_open(&settings, &(struct ex_needs){.target_usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT});

    struct ex_image_info image_info = {
        .format = VK_FORMAT_R8G8B8A8_UNORM,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
        .size = {SWATCH_SIDE_PX, SWATCH_SIDE_PX},
    };
    struct ex_image image = ex_create_image(app, &image_info);
    struct ex_pass pass =
        ex_create_pass(app, &(struct ex_pass_info){"swatch", {{&image, EX_CLEAR, EX_STORE}}});
    struct ex_buffer uniforms =
        ex_create_buffer(app, sizeof(struct swatch), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    struct ex_bindings bindings =
        ex_create_bindings(app, &(struct ex_binding){VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, &uniforms}, 1);
    struct ex_pipeline_info pipeline_info = {.vertex = EX_SHADER(swatch_vert),
                                             .fragment = EX_SHADER(swatch_frag),
                                             .bindings = &bindings,
                                             .pass = &pass};
    struct ex_pipeline pipeline = ex_create_pipeline(app, &pipeline_info);
    struct ex_buffer read_back = ex_create_pixel_buffer(app, image.size);
    struct ex_buffer picture = ex_create_pixel_buffer(app, settings.size);

    VkExtent2D grid = ex_blocks(settings.size, SWATCH_SIDE_PX);
    while (ex_begin_frame(app)) {
        for (uint32_t index = 0; index < grid.width * grid.height; index++) {
            float phase = 0.1F * (float)index + app->time_s;
            *(struct swatch *)uniforms.data = (struct swatch){ex_extend(ex_hue(phase), 1), phase};
            ex_begin_pass(app, &pass);
            ex_bind(app, &pipeline);
            vkCmdDraw(app->commands, 3, 1, 0, 0);
            ex_end_pass(app);
            ex_copy_to_buffer(app, &image, &read_back);
            ex_submit(app);
            paste(read_back.data, picture.data, settings.size, (size_t)(index % grid.width) * SWATCH_SIDE_PX,
                  (size_t)(index / grid.width) * SWATCH_SIDE_PX);
        }
        ex_show_pixels(app, &picture);
        ex_end_frame(app);
    }
    ex_close(app);
    return 0;
}

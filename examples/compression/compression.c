// A published experiment on framebuffer compression: a pattern is drawn, then read once to halve its size.
#include "common/pipeline.h"
#include "pattern.frag.h"
#include "resample.frag.h"

enum {
    STORAGE,
    FIRST_NOISE,
    GRADIENT = FIRST_NOISE + 5,
    SOLID
};

// The push constants of pattern.frag.
struct pattern {
    uint32_t block_px;
    uint32_t has_gradient;
    float size[2];
};

int main(int argc, char **argv)
{
    static const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R16G16_SFLOAT,
                                       VK_FORMAT_R16G16B16A16_SFLOAT};
    uint32_t kind = GRADIENT;
    uint32_t format = 0;
    VkExtent2D size = {8192, 256};
    const struct ex_option options[] = {
        {"--pattern", "noise-N is in blocks of N x N; storage is noise-1 in storage images (gradient)", &kind,
         "storage|noise-1|noise-2|noise-4|noise-8|noise-16|gradient|solid"},
        {"--format", "that of the pattern and its half (rgba8)", &format, "rgba8|rg16f|rgba16f"},
        {"--width", "the pattern's, in pixels (8192)", &size.width, NULL, 32, 8192},
        {"--rows", "how many of the square's rows are drawn (256)", &size.height, NULL, 32, 8192},
        {0},
    };
    struct ex_program program = {"Draws a pattern, halves it, and shows the half.", {512, 512}, options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    struct ex_app *app =
        ex_open(&settings, &(struct ex_needs){.features.shaderStorageImageExtendedFormats = kind == STORAGE});

    struct ex_image_info info = {
        .format = formats[format],
        .size = size,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                 (kind == STORAGE ? VK_IMAGE_USAGE_STORAGE_BIT : 0),
    };
    struct ex_image whole = ex_create_image(app, &info);
    info.size = ex_blocks(size, 2);
    struct ex_image half = ex_create_image(app, &info);
    struct ex_filter filters[3];
    filters[0] = ex_create_filter(app, "pattern", EX_SHADER(pattern_frag), NULL, &whole);
    filters[1] = ex_create_filter(app, "halve", EX_SHADER(resample_frag), &whole, &half);
    filters[2] = ex_create_filter(app, "show", EX_SHADER(resample_frag), &half, &app->target);

    struct pattern pattern = {.has_gradient = kind == GRADIENT,
                              .size = {(float)size.width, (float)size.height}};
    if (kind < GRADIENT)
        pattern.block_px = kind == STORAGE ? 1 : 1U << (kind - FIRST_NOISE);
    while (ex_begin_frame(app)) {
        for (uint32_t index = 0; index < EX_COUNT(filters); index++)
            ex_draw_filter(app, &filters[index], &pattern, sizeof pattern);
        ex_end_frame(app);
    }
    ex_close(app);
    return 0;
}

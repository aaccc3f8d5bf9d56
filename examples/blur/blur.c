// A separable Gaussian blur of a panning picture: two passes that are all sampling.
#include "blur.frag.h"
#include "common/pipeline.h"
#include "common/texture.h"

// The push constants of blur.frag, in texture coordinates.
struct blur {
    float pan[2];
    float step[2];
};

static struct ex_vec4 checks(float u, float v)
{
    bool odd = ((int)(64 * u) + (int)(36 * v)) % 2;
    return ex_extend(ex_scale(ex_hue(3 * ex_noise(u, v, 6, 1)), odd ? 1 : 0.2F), 1);
}

int main(int argc, char **argv)
{
    struct ex_program program = {
        "Blurs a picture across and then down, with nine bilinear samples each way."};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    struct ex_app *app = ex_open(&settings, NULL);

    struct ex_image picture = ex_create_texture(app, checks, settings.size, false);
    struct ex_image halfway =
        ex_create_attachment(app, app->target.format, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_USAGE_SAMPLED_BIT);
    struct ex_filter across = ex_create_filter(app, "blur across", EX_SHADER(blur_frag), &picture, &halfway);
    struct ex_filter down = ex_create_filter(app, "blur down", EX_SHADER(blur_frag), &halfway, &app->target);

    const float step_px = 1.5F;
    while (ex_begin_frame(app)) {
        struct blur first = {
            .pan = {0.02F * sinf(2 * app->time_s), 0.02F * sinf(3 * app->time_s)},
            .step = {step_px / (float)settings.size.width, 0},
        };
        struct blur second = {.step = {0, step_px / (float)settings.size.height}};
        ex_draw_filter(app, &across, &first, sizeof first);
        ex_draw_filter(app, &down, &second, sizeof second);
        ex_end_frame(app);
    }
    ex_close(app);
    return 0;
}

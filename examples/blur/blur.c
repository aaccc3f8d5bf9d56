// A separable Gaussian blur of a panning picture: two passes that are all sampling.
#include "blur.frag.h"
#include "common/pipeline.h"
#include "common/texture.h"

// The push constants of blur.frag, in texture coordinates.
struct blur {
    float pan[2];
    float step[2];
};

struct stage {
    struct ex_pass pass;
    struct ex_pipeline pipeline;
};

static struct ex_vec4 checks(float u, float v)
{
    bool odd = ((int)(64 * u) + (int)(36 * v)) % 2;
    return ex_extend(ex_scale(ex_hue(3 * ex_noise(u, v, 6, 1)), odd ? 1 : 0.2F), 1);
}

static void create_stage(struct ex_app *app, struct stage *stage, const char *label,
                         const struct ex_image *source, const struct ex_image *target)
{
    stage->pass = ex_create_pass(app, &(struct ex_pass_info){label, {{target, EX_DONT_LOAD, EX_STORE}}});
    struct ex_binding binding = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = source,
                                 ex_create_sampler(app, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, false)};
    struct ex_bindings bindings = ex_create_bindings(app, &binding, 1);
    struct ex_pipeline_info info = {
        .fragment = EX_SHADER(blur_frag), .bindings = &bindings, .pass = &stage->pass};
    stage->pipeline = ex_create_pipeline(app, &info);
}

static void draw_stage(const struct ex_app *app, const struct stage *stage, struct blur blur)
{
    ex_begin_pass(app, &stage->pass);
    ex_push(app, &stage->pipeline, &blur, sizeof blur);
    ex_draw_screen(app, &stage->pipeline);
    ex_end_pass(app);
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
    struct stage across;
    struct stage down;
    create_stage(app, &across, "blur across", &picture, &halfway);
    create_stage(app, &down, "blur down", &halfway, &app->target);

    const float step_px = 1.5F;
    while (ex_begin_frame(app)) {
        struct blur first = {
            .pan = {0.02F * sinf(2 * app->time_s), 0.02F * sinf(3 * app->time_s)},
            .step = {step_px / (float)settings.size.width, 0},
        };
        draw_stage(app, &across, first);
        draw_stage(app, &down, (struct blur){.step = {0, step_px / (float)settings.size.height}});
        ex_end_frame(app);
    }
    ex_close(app);
    return 0;
}

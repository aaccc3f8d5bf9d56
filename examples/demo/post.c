// The demo's post-processing: bloom at a quarter of the size, and the final picture.
#include "bloom_blur.frag.h"
#include "bloom_gather.frag.h"
#include "demo/renderer.h"
#include "final.frag.h"

enum {
    BLOOM_DIVISOR = 4
};

struct stage_info {
    const char *label;
    struct ex_shader shader;
    const struct ex_image *source, *target;
};

void create_post(struct ex_app *app, struct post *post, const struct ex_image *source, enum ex_load load)
{
    static const char *const names[BLOOM_STAGE_COUNT] = {"bright parts", "half-blurred bloom", "bloom"};
    for (uint32_t index = 0; index < BLOOM_STAGE_COUNT; index++)
        post->images[index] = create_scene_image(app, names[index], BLOOM_DIVISOR);
    ex_name_image(app, &app->target, "picture");
    const struct stage_info stages[BLOOM_STAGE_COUNT + 1] = {
        {"bloom: gather", EX_SHADER(bloom_gather_frag), source, &post->images[0]},
        {"bloom: across", EX_SHADER(bloom_blur_frag), &post->images[0], &post->images[1]},
        {"bloom: down", EX_SHADER(bloom_blur_frag), &post->images[1], &post->images[2]},
        {"final", EX_SHADER(final_frag), &post->images[2], &app->target},
    };
    VkSampler sampler = ex_create_sampler(app, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, false);
    for (uint32_t index = 0; index < EX_COUNT(stages); index++) {
        const struct stage_info *info = &stages[index];
        struct stage *stage = index < BLOOM_STAGE_COUNT ? &post->bloom[index] : &post->final;
        prepare_for_loading(app, info->target);
        stage->pass = ex_create_pass(
            app, &(struct ex_pass_info){info->label, {{info->target, load, EX_STORE, .keeps_layout = true}}});
        const struct ex_binding pictures[] = {
            {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = info->source, sampler},
            {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = source, sampler},
        };
        struct ex_bindings bindings = ex_create_bindings(app, pictures, EX_COUNT(pictures));
        struct ex_pipeline_info pipeline = {
            .fragment = info->shader, .bindings = &bindings, .pass = &stage->pass};
        stage->pipeline = ex_create_pipeline(app, &pipeline);
    }
}

// `step` is the distance between a filter's samples, in pixels of the stage's target.
static void draw_stage(const struct ex_app *app, const struct stage *stage, float step_x, float step_y)
{
    VkExtent2D size = stage->pass.info.attachments[0].image->size;
    const float step[] = {step_x / (float)size.width, step_y / (float)size.height};
    ex_begin_pass(app, &stage->pass);
    ex_push(app, &stage->pipeline, step, sizeof step);
    ex_draw_screen(app, &stage->pipeline);
    ex_end_pass(app);
}

void draw_post(const struct ex_app *app, const struct post *post)
{
    const float gather_step = 0.25F;
    const float blur_step = 1.5F;
    draw_stage(app, &post->bloom[0], gather_step, gather_step);
    draw_stage(app, &post->bloom[1], blur_step, 0);
    draw_stage(app, &post->bloom[2], 0, blur_step);
    draw_stage(app, &post->final, 0, 0);
}

// The passes of Arm's published bandwidth experiments, with noise in place of their scenes.
#include "combine_inputs.frag.h"
#include "combine_samples.frag.h"
#include "common/field.h"
#include "noise.frag.h"
#include "noise_gbuffer.frag.h"

enum experiment {
    PLAIN,
    STORE_DEPTH,
    LOAD_COLOR,
    MSAA_IN_PASS,
    MSAA_BY_COMMAND,
    POST,
    SUBPASSES,
    TWO_PASSES
};

// A first pass that draws noise and, for some experiments, a second pass or subpass that reads it.
struct frame {
    struct ex_image colors[2];
    struct ex_image depth;
    struct ex_pass first, second;
    struct ex_pipeline fill, combine;
    struct ex_field *field; // drawn in place of the noise, or null
};

static const VkImageUsageFlags transient = VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;

static struct ex_pipeline create_fill(struct ex_app *app, const struct ex_pass *pass, struct ex_shader shader)
{
    struct ex_bindings bindings = ex_create_bindings(app, NULL, 0);
    struct ex_pipeline_info info = {
        .fragment = shader, .bindings = &bindings, .pass = pass, .depth = EX_DEPTH_WRITE};
    return ex_create_pipeline(app, &info);
}

static void create_one_pass(struct ex_app *app, struct frame *frame, enum experiment experiment)
{
    bool stores_depth = experiment == STORE_DEPTH || experiment == LOAD_COLOR;
    VkSampleCountFlagBits samples =
        experiment >= MSAA_IN_PASS ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT;
    frame->depth = ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, samples, stores_depth ? 0 : transient);
    struct ex_pass_info info = {
        .label = "noise",
        .attachments = {{&app->target, experiment == LOAD_COLOR ? EX_LOAD : EX_CLEAR, EX_STORE},
                        {&frame->depth, EX_CLEAR, stores_depth ? EX_STORE : EX_DISCARD}},
    };
    if (experiment == MSAA_IN_PASS) {
        frame->colors[0] = ex_create_attachment(app, app->target.format, samples, transient);
        info.attachments[0] = (struct ex_attachment){&frame->colors[0], EX_CLEAR, EX_DISCARD};
        info.attachments[2] = (struct ex_attachment){&app->target, EX_DONT_LOAD, EX_STORE};
        info.subpasses[0] = (struct ex_subpass){.outputs = EX_BIT(0) | EX_BIT(1), .resolves = EX_BIT(2)};
    } else if (experiment == MSAA_BY_COMMAND) {
        frame->colors[0] =
            ex_create_attachment(app, app->target.format, samples, VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
        info.attachments[0].image = &frame->colors[0];
    } else if (experiment == LOAD_COLOR) {
        ex_transition(app, &app->target, VK_IMAGE_LAYOUT_UNDEFINED, app->target.resting_layout);
    }
    frame->first = ex_create_pass(app, &info);
    frame->fill = create_fill(app, &frame->first, EX_SHADER(noise_frag));
}

static void create_post(struct ex_app *app, struct frame *frame)
{
    frame->colors[0] =
        ex_create_attachment(app, app->target.format, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_USAGE_SAMPLED_BIT);
    frame->depth =
        ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_USAGE_SAMPLED_BIT);
    frame->first = ex_create_pass(
        app, &(struct ex_pass_info){
                 "noise", {{&frame->colors[0], EX_CLEAR, EX_STORE}, {&frame->depth, EX_CLEAR, EX_STORE}}});
    frame->second =
        ex_create_pass(app, &(struct ex_pass_info){"post", {{&app->target, EX_DONT_LOAD, EX_STORE}}});
    frame->fill = create_fill(app, &frame->first, EX_SHADER(noise_frag));

    VkSampler sampler = ex_create_sampler(app, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, false);
    const struct ex_binding images[] = {
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = &frame->colors[0], sampler},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = &frame->depth, sampler},
    };
    struct ex_bindings bindings = ex_create_bindings(app, images, EX_COUNT(images));
    struct ex_pipeline_info info = {
        .fragment = EX_SHADER(combine_samples_frag), .bindings = &bindings, .pass = &frame->second};
    frame->combine = ex_create_pipeline(app, &info);
}

static void create_gbuffer(struct ex_app *app, struct frame *frame, bool merged)
{
    const uint32_t gbuffer = EX_BIT(0) | EX_BIT(1) | EX_BIT(2);
    struct ex_image *images[] = {&frame->colors[0], &frame->colors[1], &frame->depth};
    struct ex_pass_info first = {.label = "G-buffer"};
    struct ex_pass_info second = {"lighting", .subpasses = {{.outputs = EX_BIT(3), .inputs = gbuffer}}};
    struct ex_binding inputs[EX_COUNT(images)];
    for (uint32_t index = 0; index < EX_COUNT(images); index++) {
        VkFormat format = images[index] == &frame->depth ? VK_FORMAT_D32_SFLOAT : app->target.format;
        *images[index] = ex_create_attachment(app, format, VK_SAMPLE_COUNT_1_BIT,
                                              VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | (merged ? transient : 0));
        first.attachments[index] =
            (struct ex_attachment){images[index], EX_CLEAR, merged ? EX_DISCARD : EX_STORE};
        second.attachments[index] = (struct ex_attachment){images[index], EX_LOAD, EX_DISCARD};
        inputs[index] = (struct ex_binding){VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, .image = images[index]};
    }
    (merged ? &first : &second)->attachments[3] =
        (struct ex_attachment){&app->target, EX_DONT_LOAD, EX_STORE};
    if (merged) {
        first.subpasses[0] = (struct ex_subpass){.outputs = gbuffer};
        first.subpasses[1] = second.subpasses[0];
    } else {
        frame->second = ex_create_pass(app, &second);
    }
    frame->first = ex_create_pass(app, &first);
    frame->fill = create_fill(app, &frame->first, EX_SHADER(noise_gbuffer_frag));

    struct ex_bindings bindings = ex_create_bindings(app, inputs, EX_COUNT(inputs));
    struct ex_pipeline_info info = {
        .fragment = EX_SHADER(combine_inputs_frag),
        .bindings = &bindings,
        .pass = merged ? &frame->first : &frame->second,
        .subpass = merged,
    };
    frame->combine = ex_create_pipeline(app, &info);
}

static void draw_frame(const struct ex_app *app, const struct frame *frame, enum experiment experiment)
{
    ex_begin_pass(app, &frame->first);
    if (frame->field) {
        ex_move_view(app, &frame->field->view);
        ex_draw_field(app, frame->field, &frame->fill);
    } else {
        ex_push(app, &frame->fill, &app->frame, sizeof app->frame);
        ex_draw_screen(app, &frame->fill);
    }
    if (experiment == SUBPASSES) {
        vkCmdNextSubpass(app->commands, VK_SUBPASS_CONTENTS_INLINE);
    } else if (experiment >= POST) {
        ex_end_pass(app);
        ex_begin_pass(app, &frame->second);
    }
    if (experiment >= POST)
        ex_draw_screen(app, &frame->combine);
    ex_end_pass(app);
    if (experiment == MSAA_BY_COMMAND)
        ex_resolve(app, &frame->colors[0], &app->target);
}

int main(int argc, char **argv)
{
    uint32_t experiment = PLAIN;
    uint32_t draws_objects = 0;
    const struct ex_option options[] = {
        {"--experiment", "what the frame does; load-color stores depth too (plain)", &experiment,
         "plain|store-depth|load-color|msaa-in-pass|msaa-by-command|post|subpasses|two-passes"},
        {"--objects", "draw lit objects, which compress, in place of noise; not into a G-buffer",
         &draws_objects},
        {0},
    };
    struct ex_program program = {
        "Loads, stores and resolves attachments that are full of noise.", {2220, 1080}, options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    if (draws_objects && experiment >= SUBPASSES)
        ex_fail("--objects does not go with a G-buffer");
    struct ex_app *app =
        ex_open(&settings, &(struct ex_needs){.target_usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT});

    struct frame frame = {0};
    if (experiment >= SUBPASSES)
        create_gbuffer(app, &frame, experiment == SUBPASSES);
    else if (experiment == POST)
        create_post(app, &frame);
    else
        create_one_pass(app, &frame, experiment);
    if (draws_objects) {
        frame.field = ex_create_field(app, NULL);
        struct ex_pipeline_info info = ex_field_pipeline(frame.field, &frame.first, ex_lit_shader());
        frame.fill = ex_create_pipeline(app, &info);
    }
    while (ex_begin_frame(app)) {
        draw_frame(app, &frame, experiment);
        ex_end_frame(app);
    }
    if (frame.field)
        ex_destroy_field(frame.field);
    ex_close(app);
    return 0;
}

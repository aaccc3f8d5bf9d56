/* A scene for each finding, in three forms. test_findings.py says what each must and must not give. */
#include "rig.h"

#include <stdlib.h>

#define SAMPLED VK_IMAGE_USAGE_SAMPLED_BIT
#define TRANSIENT VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT
#define LAYER_COUNT 6
/* It is not among those that are analysed by default. */
#define RARE_FRAME 9

static struct ex_image *create_depth(struct rig *rig, VkImageUsageFlags usage)
{
    return rig_image(rig, "depth", (struct ex_image_info){VK_FORMAT_D32_SFLOAT, usage});
}

static struct ex_image *create_color(struct rig *rig, VkImageUsageFlags usage)
{
    return rig_image(rig, "offscreen", (struct ex_image_info){.usage = usage});
}

static struct ex_pass_info to_target(const struct rig *rig, const char *label, enum ex_load load)
{
    return (struct ex_pass_info){label, {{rig->target, load, EX_STORE}}};
}

static void begin_with_depth(struct rig *rig)
{
    const struct ex_image *depth = create_depth(rig, TRANSIENT);
    rig_begin(rig, (struct ex_pass_info){"scene",
                                         {{rig->target, EX_CLEAR, EX_STORE}, {depth, EX_CLEAR, EX_DISCARD}}});
}

static void blur_to_target(struct rig *rig, const struct ex_image *source)
{
    rig_pass(rig, to_target(rig, "blur", EX_DONT_LOAD),
             (struct box){.shader = SAMPLE, .source = source, .reach_px = 3});
}

/* Layer 0 is the nearest, and each covers all but a strip of those behind it. */
static struct box layer(uint32_t index)
{
    return (struct box){.left = (float)(LAYER_COUNT - 1 - index) / 32,
                        .depth = 0.2F + 0.1F * (float)index,
                        .test = EX_DEPTH_WRITE};
}

static void draw_layers(struct rig *rig, bool back_to_front, enum shader shader)
{
    for (uint32_t index = 0; index < LAYER_COUNT; index++) {
        struct box box = layer(back_to_front ? LAYER_COUNT - 1 - index : index);
        box.shader = shader;
        rig_draw(rig, box);
    }
}

static void covered_load(struct rig *rig)
{
    const struct ex_image *image = create_color(rig, SAMPLED);
    rig_begin(rig, (struct ex_pass_info){"scene",
                                         {{image, rig->form == FIXED ? EX_DONT_LOAD : EX_LOAD, EX_STORE}}});
    rig_draw(rig, (struct box){.right = 0.5F});
    rig_draw(rig, (struct box){.left = 0.5F, .blends = rig->form == NEAR});
    rig_end(rig);
    blur_to_target(rig, image);
}

static void clear_command(struct rig *rig)
{
    rig_begin(rig, to_target(rig, "scene", rig->form == FIXED ? EX_CLEAR : EX_LOAD));
    VkClearRect rect = {{.extent = rig->target->size}, .layerCount = 1};
    rect.rect.extent.width -= rig->form == NEAR;
    if (rig->form != FIXED)
        vkCmdClearAttachments(rig->app->commands, 1, &(VkClearAttachment){VK_IMAGE_ASPECT_COLOR_BIT}, 1,
                              &rect);
    rig_draw(rig, (struct box){.right = 0.5F});
    rig_end(rig);
}

static void clear_image(struct rig *rig)
{
    const struct ex_image *image = create_color(rig, SAMPLED | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    const VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    if (rig->form != FIXED) {
        ex_transition(rig->app, image, VK_IMAGE_LAYOUT_UNDEFINED, layout);
        vkCmdClearColorImage(rig->app->commands, image->handle, layout, &(VkClearColorValue){0}, 1,
                             &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
        ex_transition(rig->app, image, layout, image->resting_layout);
    }
    if (rig->form == NEAR)
        blur_to_target(rig, image);
    rig_pass(rig,
             (struct ex_pass_info){"scene", {{image, rig->form == FIXED ? EX_CLEAR : EX_LOAD, EX_STORE}}},
             (struct box){.right = 0.5F});
    blur_to_target(rig, image);
}

/* The near miss shows the depth of the frame before. */
static void stored_depth(struct rig *rig)
{
    const struct ex_image *depth = create_depth(rig, SAMPLED);
    const struct ex_image *copy = create_color(rig, SAMPLED);
    if (rig->form == NEAR)
        rig_pass(rig, (struct ex_pass_info){"history", {{copy, EX_CLEAR, EX_DISCARD}}},
                 (struct box){.shader = SAMPLE, .source = depth});
    rig_begin(rig, (struct ex_pass_info){"scene",
                                         {{rig->target, EX_CLEAR, EX_STORE},
                                          {depth, EX_CLEAR, rig->form == FIXED ? EX_DISCARD : EX_STORE}}});
    draw_layers(rig, false, PAINT);
    rig_end(rig);
}

/* The near miss reads it once, in a frame that is not analysed. */
static void stored_color(struct rig *rig)
{
    const struct ex_image *image = create_color(rig, SAMPLED);
    rig_pass(
        rig,
        (struct ex_pass_info){"velocity", {{image, EX_CLEAR, rig->form == FIXED ? EX_DISCARD : EX_STORE}}},
        (struct box){0});
    rig_pass(rig, to_target(rig, "scene", EX_CLEAR), (struct box){0});
    if (rig->form == NEAR && rig->app->frame == RARE_FRAME)
        blur_to_target(rig, image);
}

static void real_memory(struct rig *rig)
{
    const struct ex_image *depth = create_depth(rig, rig->form == FIXED ? TRANSIENT : SAMPLED);
    const bool is_read = rig->form == NEAR;
    rig_pass(
        rig,
        (struct ex_pass_info){
            "scene", {{rig->target, EX_CLEAR, EX_STORE}, {depth, EX_CLEAR, is_read ? EX_STORE : EX_DISCARD}}},
        layer(0));
    if (is_read)
        blur_to_target(rig, depth);
}

/* The near miss goes on drawing to the samples. */
static void resolve_command(struct rig *rig)
{
    const struct ex_image *samples = rig_image(
        rig, "samples",
        (struct ex_image_info){.usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT, .samples = VK_SAMPLE_COUNT_4_BIT});
    const struct ex_image *resolved = create_color(rig, SAMPLED | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    struct ex_pass_info info = {"scene", {{samples, EX_CLEAR, EX_STORE}}};
    if (rig->form == FIXED)
        info = (struct ex_pass_info){"scene",
                                     {{samples, EX_CLEAR, EX_DISCARD}, {resolved, EX_DONT_LOAD, EX_STORE}},
                                     {{EX_BIT(0), .resolves = EX_BIT(1)}}};
    rig_pass(rig, info, (struct box){.right = 0.7F});
    if (rig->form != FIXED)
        ex_resolve(rig->app, samples, resolved);
    if (rig->form == NEAR)
        rig_pass(rig, (struct ex_pass_info){"glass", {{samples, EX_LOAD, EX_STORE}}},
                 (struct box){.blends = true});
    blur_to_target(rig, resolved);
}

/* In the near miss, the dispatch works on the picture. */
static void split_by_dispatch(struct rig *rig)
{
    const struct ex_image *image =
        create_color(rig, SAMPLED | (rig->form == NEAR ? VK_IMAGE_USAGE_STORAGE_BIT : 0));
    const struct ex_image *depth = create_depth(rig, 0);
    if (rig->form == FIXED)
        rig_dispatch(rig, NULL);
    rig_begin(rig, (struct ex_pass_info){"opaque",
                                         {{image, EX_CLEAR, EX_STORE},
                                          {depth, EX_CLEAR, rig->form == FIXED ? EX_DISCARD : EX_STORE}}});
    rig_draw(rig, layer(1));
    if (rig->form != FIXED) {
        rig_end(rig);
        rig_dispatch(rig, rig->form == NEAR ? image : NULL);
        rig_begin(rig, (struct ex_pass_info){"transparent",
                                             {{image, EX_LOAD, EX_STORE}, {depth, EX_LOAD, EX_DISCARD}}});
    }
    rig_draw(rig, (struct box){.depth = 0.1F, .test = EX_DEPTH_TEST_ONLY, .blends = true});
    rig_end(rig);
    blur_to_target(rig, image);
}

/* The near miss is a blur. */
static void same_pixel(struct rig *rig)
{
    const struct ex_image *image =
        create_color(rig, rig->form == FIXED ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | TRANSIENT : SAMPLED);
    if (rig->form != FIXED) {
        rig_pass(rig, (struct ex_pass_info){"scene", {{image, EX_CLEAR, EX_STORE}}}, (struct box){0});
        rig_pass(rig, to_target(rig, "tone map", EX_DONT_LOAD),
                 (struct box){.shader = SAMPLE, .source = image, .reach_px = rig->form == NEAR});
        return;
    }
    rig_begin(rig,
              (struct ex_pass_info){"scene",
                                    {{image, EX_CLEAR, EX_DISCARD}, {rig->target, EX_DONT_LOAD, EX_STORE}},
                                    {{EX_BIT(0)}, {EX_BIT(1), EX_BIT(0)}}});
    rig_draw(rig, (struct box){0});
    rig_next_subpass(rig);
    rig_draw(rig, (struct box){.shader = INPUT, .source = image});
    rig_end(rig);
}

/* In the near miss the glass is in front of the wall, which paints over it: moving it would show it. */
static void blend_between(struct rig *rig)
{
    const struct box glass = {.depth = rig->form == NEAR ? 0.1F : 0.5F,
                              .test = EX_DEPTH_TEST_ONLY,
                              .blends = true,
                              .label = "glass"};
    begin_with_depth(rig);
    rig_draw(rig, layer(LAYER_COUNT - 1));
    if (rig->form != FIXED)
        rig_draw(rig, glass);
    rig_draw(rig, layer(0));
    if (rig->form == FIXED)
        rig_draw(rig, glass);
    rig_end(rig);
}

/* The near miss has layers at one depth, where the order decides the picture. */
static void back_to_front(struct rig *rig)
{
    begin_with_depth(rig);
    draw_layers(rig, rig->form != FIXED, PAINT);
    if (rig->form == NEAR)
        rig_draw(rig, (struct box){.depth = layer(0).depth, .test = EX_DEPTH_WRITE, .cells = 2});
    rig_end(rig);
}

static void draw_fine_layers(struct rig *rig, enum shader shader, enum ex_depth test)
{
    for (uint32_t index = LAYER_COUNT; index-- > 0;) {
        struct box box = layer(index);
        box.shader = shader;
        box.test = test;
        box.cells = 16;
        rig_draw(rig, box);
    }
}

/* In the near miss, another pass samples the pre-pass's depth. */
static void prepass_apart(struct rig *rig)
{
    const struct ex_image *depth = create_depth(rig, SAMPLED);
    if (rig->form != FIXED) {
        rig_begin(rig, (struct ex_pass_info){"depth only", {{depth, EX_CLEAR, EX_STORE}}});
        draw_fine_layers(rig, DEPTH_ALONE, EX_DEPTH_WRITE);
        rig_end(rig);
    }
    if (rig->form == NEAR)
        blur_to_target(rig, depth);
    rig_begin(rig, (struct ex_pass_info){"scene",
                                         {{rig->target, EX_CLEAR, EX_STORE},
                                          {depth, rig->form == FIXED ? EX_CLEAR : EX_LOAD, EX_DISCARD}}});
    draw_fine_layers(rig, PAINT, rig->form == FIXED ? EX_DEPTH_WRITE : EX_DEPTH_TEST_ONLY);
    rig_end(rig);
}

/* The near miss shades with discard, so every GPU gains from the pre-pass. */
static void prepass_within(struct rig *rig)
{
    begin_with_depth(rig);
    if (rig->form != FIXED)
        draw_fine_layers(rig, DEPTH_ALONE, EX_DEPTH_WRITE);
    draw_fine_layers(rig, rig->form == NEAR ? CUTOUT : PAINT,
                     rig->form == FIXED ? EX_DEPTH_WRITE : EX_DEPTH_TEST_ONLY);
    rig_end(rig);
}

/* The near miss has a use for the shader, and is drawn last. */
static void draw_with(struct rig *rig, enum shader shader)
{
    begin_with_depth(rig);
    for (uint32_t index = LAYER_COUNT; index-- > 0;) {
        struct box box = layer(index);
        box.shader = rig->form == FIXED || index == LAYER_COUNT - 1 ? PAINT : shader;
        box.reach_px = rig->form == NEAR ? 4 + (int32_t)index : 0;
        box.label = "leaves";
        rig_draw(rig, box);
    }
    rig_end(rig);
}

static void idle_discard(struct rig *rig)
{
    draw_with(rig, CUTOUT);
}

static void shader_depth(struct rig *rig)
{
    draw_with(rig, SHADER_DEPTH);
}

/* In the near miss the leaves are in front, so their order saves nothing. */
static void early_cutout(struct rig *rig)
{
    const struct box leaves = {
        .depth = rig->form == NEAR ? 0.1F : 0.9F, .test = EX_DEPTH_WRITE, .shader = CUTOUT, .reach_px = 4};
    begin_with_depth(rig);
    if (rig->form != FIXED)
        rig_draw(rig, leaves);
    draw_layers(rig, false, PAINT);
    if (rig->form == FIXED)
        rig_draw(rig, leaves);
    rig_end(rig);
}

/* The near miss has a later draw that the glass's depth hides. */
static void blend_writes_depth(struct rig *rig)
{
    begin_with_depth(rig);
    rig_draw(rig, (struct box){.right = 0.125F,
                               .depth = rig->form == NEAR ? 0.1F : 0.9F,
                               .test = rig->form == FIXED ? EX_DEPTH_TEST_ONLY : EX_DEPTH_WRITE,
                               .blends = true});
    draw_layers(rig, true, PAINT);
    rig_end(rig);
}

static void tiny_triangles(struct rig *rig)
{
    static const uint32_t cells[] = {[WRONG] = 256, [FIXED] = 32, [NEAR] = 64};
    rig_pass(rig, to_target(rig, "scene", EX_CLEAR),
             (struct box){.cells = cells[rig->form], .label = "terrain"});
}

/* Each instance has 6144 vertices of 16 B, and all are out of view. */
static void many_varyings(struct rig *rig)
{
    static const uint32_t instances[] = {[WRONG] = 1500, [FIXED] = 10, [NEAR] = 1200};
    rig_pass(rig, to_target(rig, "scene", EX_CLEAR),
             (struct box){
                 .left = 2, .right = 3, .cells = 32, .instances = instances[rig->form], .label = "grass"});
}

static void wide_targets(struct rig *rig)
{
    static const VkFormat formats[] = {[WRONG] = VK_FORMAT_R32G32B32A32_SFLOAT,
                                       [FIXED] = VK_FORMAT_R16G16B16A16_SFLOAT,
                                       [NEAR] = VK_FORMAT_R8G8B8A8_UNORM};
    struct ex_pass_info info = {"deferred",
                                .subpasses = {{EX_BIT(0) | EX_BIT(1) | EX_BIT(2)}, {EX_BIT(3), EX_BIT(0)}}};
    for (uint32_t index = 0; index < 3; index++) {
        const struct ex_image_info image = {index < 2 ? formats[rig->form] : VK_FORMAT_R8G8B8A8_UNORM,
                                            VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | TRANSIENT};
        info.attachments[index] =
            (struct ex_attachment){rig_image(rig, "normals", image), EX_CLEAR, EX_DISCARD};
    }
    info.attachments[3] = (struct ex_attachment){rig->target, EX_DONT_LOAD, EX_STORE};
    rig_begin(rig, info);
    rig_draw(rig, (struct box){.shader = THREE_TARGETS, .cells = 16});
    rig_next_subpass(rig);
    rig_draw(rig, (struct box){.shader = INPUT, .source = info.attachments[0].image});
    rig_end(rig);
}

static void storage_flag(struct rig *rig)
{
    const struct ex_image *image =
        create_color(rig, SAMPLED | (rig->form == FIXED ? 0 : VK_IMAGE_USAGE_STORAGE_BIT));
    rig_pass(rig, (struct ex_pass_info){"scene", {{image, EX_CLEAR, EX_STORE}}},
             (struct box){.right = 0.25F});
    blur_to_target(rig, image);
    if (rig->form == NEAR && rig->app->frame == RARE_FRAME)
        rig_dispatch(rig, image);
}

/* In the near miss every pixel changes. */
static void undefined_layout(struct rig *rig)
{
    struct ex_pass_info info = to_target(rig, "menu", EX_CLEAR);
    info.attachments[0].keeps_layout = rig->form == FIXED;
    rig_pass(rig, info, (struct box){.depth = rig->form == NEAR ? 0.1F * (float)rig->app->frame : 0});
}

/* In the near miss, vertices read the image. */
static void wide_barrier(struct rig *rig)
{
    const struct ex_image *image = create_color(rig, SAMPLED);
    rig_pass(rig, (struct ex_pass_info){"scene", {{image, EX_CLEAR, EX_STORE}}}, (struct box){0});
    ex_barrier(rig->app,
               (struct ex_scope){VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                 VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT},
               (struct ex_scope){rig->form == FIXED ? VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT
                                                    : VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                 VK_ACCESS_SHADER_READ_BIT});
    rig_pass(rig, to_target(rig, "blur", EX_CLEAR),
             (struct box){
                 .shader = rig->form == NEAR ? SAMPLE_IN_VERTICES : SAMPLE, .source = image, .reach_px = 3});
}

/* The near miss binds the image, but its draw is out of view. */
static void sampled_discard(struct rig *rig)
{
    const struct ex_image *image = create_color(rig, SAMPLED);
    rig_pass(rig,
             (struct ex_pass_info){"scene", {{image, EX_CLEAR, rig->form == FIXED ? EX_STORE : EX_DISCARD}}},
             (struct box){0});
    rig_pass(
        rig, to_target(rig, "blur", EX_CLEAR),
        (struct box){.left = rig->form == NEAR ? 2 : 0, .shader = SAMPLE, .source = image, .reach_px = 3});
}

/* The near miss paints over all of it. */
static void loaded_discard(struct rig *rig)
{
    rig_pass(
        rig,
        (struct ex_pass_info){"scene", {{rig->target, EX_CLEAR, rig->form == FIXED ? EX_STORE : EX_DISCARD}}},
        (struct box){0});
    rig_pass(rig, to_target(rig, "overlay", EX_LOAD),
             (struct box){.right = rig->form == NEAR ? 1 : 0.5F, .depth = 0.5F});
}

/* The near miss samples only the half that was drawn. */
static void uncovered(struct rig *rig)
{
    const struct ex_image *image = create_color(rig, SAMPLED);
    rig_pass(
        rig,
        (struct ex_pass_info){"scene", {{image, rig->form == FIXED ? EX_CLEAR : EX_DONT_LOAD, EX_STORE}}},
        (struct box){.right = 0.5F});
    rig_pass(rig, to_target(rig, "copy", EX_CLEAR),
             (struct box){.right = rig->form == NEAR ? 0.5F : 1, .shader = SAMPLE, .source = image});
}

/* In the near miss the blended colour is opaque, as user interfaces often draw it. */
static void blend_on_nothing(struct rig *rig)
{
    const struct ex_image *image = create_color(rig, SAMPLED);
    rig_pass(rig,
             (struct ex_pass_info){"glass", {{image, rig->form == FIXED ? EX_CLEAR : EX_LOAD, EX_STORE}}},
             (struct box){.blends = true, .stays_opaque = rig->form == NEAR});
    blur_to_target(rig, image);
}

#define SCENES(SCENE)         \
    SCENE(covered_load)       \
    SCENE(clear_command)      \
    SCENE(clear_image)        \
    SCENE(stored_depth)       \
    SCENE(stored_color)       \
    SCENE(real_memory)        \
    SCENE(resolve_command)    \
    SCENE(split_by_dispatch)  \
    SCENE(same_pixel)         \
    SCENE(blend_between)      \
    SCENE(back_to_front)      \
    SCENE(prepass_apart)      \
    SCENE(prepass_within)     \
    SCENE(idle_discard)       \
    SCENE(shader_depth)       \
    SCENE(early_cutout)       \
    SCENE(blend_writes_depth) \
    SCENE(tiny_triangles)     \
    SCENE(many_varyings)      \
    SCENE(wide_targets)       \
    SCENE(storage_flag)       \
    SCENE(undefined_layout)   \
    SCENE(wide_barrier)       \
    SCENE(sampled_discard)    \
    SCENE(loaded_discard)     \
    SCENE(uncovered)          \
    SCENE(blend_on_nothing)
#define SCENE_FUNCTION(name) name,
#define SCENE_CHOICE(name) "|" #name

int main(int argc, char **argv)
{
    static void (*const scenes[])(struct rig *rig) = {SCENES(SCENE_FUNCTION)};
    static const char choices[] = SCENES(SCENE_CHOICE);
    uint32_t scene = 0;
    uint32_t form = WRONG;
    const struct ex_option options[] = {
        {"--scene", "what to draw", &scene, &choices[1]},
        {"--form", "provoke the finding, follow its advice, or narrowly miss it", &form, "wrong|fixed|near"},
        {0},
    };
    const struct ex_settings settings = ex_parse_options(
        &(struct ex_program){"Draws a scene for one finding.", {192, 128}, options}, argc, argv);
    struct rig *rig = ex_allocate(1, sizeof(*rig));
    rig->app = ex_open(&settings, NULL);
    rig->form = (enum form)form;
    rig->target = &rig->app->target;
    ex_transition(rig->app, rig->target, VK_IMAGE_LAYOUT_UNDEFINED, rig->target->resting_layout);
    while (ex_begin_frame(rig->app)) {
        rig->image_count = rig->pass_count = rig->pipeline_count = 0;
        scenes[scene](rig);
        ex_end_frame(rig->app);
    }
    ex_close(rig->app);
    free(rig);
    return 0;
}

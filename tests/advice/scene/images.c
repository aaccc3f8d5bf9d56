/* Scenes of formats, flags, layouts and barriers. */
#include "scenes.h"

static void wide_targets(struct rig *rig)
{
    static const VkFormat formats[] = {[WRONG] = VK_FORMAT_R32G32B32A32_SFLOAT,
                                       [FIXED] = VK_FORMAT_R16G16B16A16_SFLOAT,
                                       [NEAR] = VK_FORMAT_R8G8B8A8_UNORM};
    struct pass info = {"deferred",
                        .subpasses = {{EX_BIT(0) | EX_BIT(1) | EX_BIT(2)}, {EX_BIT(3), EX_BIT(0)}}};
    for (uint32_t index = 0; index < 3; index++) {
        const struct image_info image = {index < 2 ? formats[rig->form] : VK_FORMAT_R8G8B8A8_UNORM,
                                         INPUT_ONLY};
        info.attachments[index] = (struct attachment){rig_image(rig, "normals", image), CLEAR, DISCARD};
    }
    info.attachments[3] = (struct attachment){rig->target, DONT_LOAD, STORE};
    rig_begin(rig, info);
    rig_draw(rig, (struct box){.shader = THREE_TARGETS, .cells = 16});
    rig_next_subpass(rig);
    rig_draw(rig, (struct box){.shader = INPUT, .source = info.attachments[0].image});
    rig_end(rig);
}

/* The targets are stored, and sampled at other pixels. */
static void wide_stored_targets(struct rig *rig)
{
    static const VkFormat formats[][2] = {
        [WRONG] = {VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT},
        [FIXED] = {VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_B10G11R11_UFLOAT_PACK32},
        [NEAR] = {VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R8G8B8A8_UNORM},
    };
    const struct image *positions =
        rig_image(rig, "positions", (struct image_info){formats[rig->form][0], SAMPLED});
    const struct image *normals =
        rig_image(rig, "normals", (struct image_info){formats[rig->form][1], SAMPLED});
    const struct image *albedo = create_color(rig, SAMPLED);
    rig_pass(rig,
             (struct pass){"surfaces",
                           {{positions, CLEAR, STORE}, {normals, CLEAR, STORE}, {albedo, CLEAR, STORE}}},
             (struct box){.right = 0.75F, .shader = THREE_TARGETS, .cells = 16});
    rig_pass(rig, to_target(rig, "lighting", DONT_LOAD),
             (struct box){.shader = SAMPLE, .source = positions, .other_source = normals, .reach_px = 3});
    /* Nothing of the formats may reach the picture, which must stay the same. */
    blur_to_target(rig, albedo);
}

static void storage_flag(struct rig *rig)
{
    const struct image *image =
        create_color(rig, SAMPLED | (rig->form == FIXED ? 0 : VK_IMAGE_USAGE_STORAGE_BIT));
    rig_pass(rig, (struct pass){"scene", {{image, CLEAR, STORE}}}, (struct box){.right = 0.25F});
    blur_to_target(rig, image);
    if (rig->form == NEAR && rig->app->frame == RARE_FRAME)
        rig_dispatch(rig, image);
}

/* In the near miss every pixel changes. */
static void undefined_layout(struct rig *rig)
{
    struct pass info = to_target(rig, "menu", CLEAR);
    info.attachments[0].keeps_layout = rig->form == FIXED;
    rig_pass(rig, info, (struct box){.depth = rig->form == NEAR ? 0.1F * (float)rig->app->frame : 0});
}

/* In the near miss, vertices read the image. */
static void wide_barrier(struct rig *rig)
{
    const struct image *image = create_color(rig, SAMPLED);
    rig_pass(rig, (struct pass){"scene", {{image, CLEAR, STORE}}}, (struct box){0});
    ex_barrier(rig->app,
               (struct ex_scope){VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                 VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT},
               (struct ex_scope){rig->form == FIXED ? VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT
                                                    : VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                 VK_ACCESS_SHADER_READ_BIT});
    rig_pass(rig, to_target(rig, "blur", CLEAR),
             (struct box){
                 .shader = rig->form == NEAR ? SAMPLE_IN_VERTICES : SAMPLE, .source = image, .reach_px = 3});
}

/* A texture is filled first. In the near miss vertices read it, and need the barrier. */
static void barrier_after_upload(struct rig *rig)
{
    const struct image *texture = rig_image(
        rig, "texture", (struct image_info){.usage = SAMPLED | COPIED_TO, .is_no_attachment = true});
    const VkPipelineStageFlags later =
        rig->form == FIXED ? RIG_PIXEL_STAGES : VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    rig_clear(rig, texture);
    rig_pass(rig, to_target(rig, "scene", CLEAR), (struct box){0});
    ex_barrier(rig->app, (struct ex_scope){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT},
               (struct ex_scope){later, RIG_ANY_ACCESS});
    rig_pass(rig, to_target(rig, "overlay", LOAD),
             (struct box){.right = 0.5F,
                          .shader = rig->form == NEAR ? SAMPLE_IN_VERTICES : SAMPLE,
                          .source = texture});
}

const struct scene image_scenes[] = {
    SCENE(wide_targets),
    SCENE(wide_stored_targets),
    SCENE(storage_flag),
    SCENE(undefined_layout),
    SCENE(wide_barrier),
    SCENE(barrier_after_upload),
    {0},
};

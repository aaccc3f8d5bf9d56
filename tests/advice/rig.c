/* Makes a scene's objects as its commands first need them. */
#include "rig.h"

#include "box.vert.h"
#include "count.comp.h"
#include "cutout.frag.h"
#include "input.frag.h"
#include "paint.frag.h"
#include "sample.frag.h"
#include "sample.vert.h"
#include "shader_depth.frag.h"
#include "stamp.comp.h"
#include "three_targets.frag.h"

static uint32_t take_place(uint32_t *count)
{
    if (*count == RIG_MAX_OBJECTS)
        ex_fail("the scene has too many objects");
    return (*count)++;
}

struct ex_image *rig_image(struct rig *rig, const char *name, struct ex_image_info info)
{
    struct ex_image *image = &rig->images[take_place(&rig->image_count)];
    if (image->handle)
        return image;
    info.format = info.format ? info.format : VK_FORMAT_R8G8B8A8_UNORM;
    info.usage |= ex_is_depth(info.format) ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                           : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    *image = ex_create_image(rig->app, &info);
    ex_name_image(rig->app, image, name);
    ex_transition(rig->app, image, VK_IMAGE_LAYOUT_UNDEFINED, image->resting_layout);
    return image;
}

void rig_begin(struct rig *rig, struct ex_pass_info info)
{
    struct ex_pass *pass = &rig->passes[take_place(&rig->pass_count)];
    if (!pass->handle)
        *pass = ex_create_pass(rig->app, &info);
    ex_begin_pass(rig->app, pass);
    rig->pass = pass;
    rig->subpass = 0;
}

void rig_next_subpass(struct rig *rig)
{
    vkCmdNextSubpass(rig->app->commands, VK_SUBPASS_CONTENTS_INLINE);
    rig->subpass++;
}

static struct ex_pipeline create_pipeline(const struct rig *rig, const struct box *box)
{
    const struct ex_shader shaders[] = {
        [PAINT] = EX_SHADER(paint_frag),
        [CUTOUT] = EX_SHADER(cutout_frag),
        [SHADER_DEPTH] = EX_SHADER(shader_depth_frag),
        [THREE_TARGETS] = EX_SHADER(three_targets_frag),
        [SAMPLE] = EX_SHADER(sample_frag),
        [INPUT] = EX_SHADER(input_frag),
        [SAMPLE_IN_VERTICES] = EX_SHADER(paint_frag),
        [DEPTH_ALONE] = {0},
    };
    struct ex_binding source = {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, .image = box->source};
    if (box->source && box->shader != INPUT) {
        source.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        source.sampler = ex_create_sampler(rig->app, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, false);
    }
    const struct ex_bindings bindings = ex_create_bindings(rig->app, &source, box->source ? 1 : 0);
    struct ex_pipeline_info info = {
        .vertex = box->shader == SAMPLE_IN_VERTICES ? EX_SHADER(sample_vert) : EX_SHADER(box_vert),
        .fragment = shaders[box->shader],
        .bindings = &bindings,
        .pass = rig->pass,
        .subpass = rig->subpass,
        .depth = box->test,
        .blend = box->blends ? EX_PREMULTIPLIED_ALPHA : EX_OPAQUE,
    };
    info.blend = box->shader == DEPTH_ALONE ? EX_NO_COLOR : info.blend;
    return ex_create_pipeline(rig->app, &info);
}

void rig_draw(struct rig *rig, struct box box)
{
    struct ex_pipeline *pipeline = &rig->pipelines[take_place(&rig->pipeline_count)];
    if (!pipeline->handle)
        *pipeline = create_pipeline(rig, &box);
    const uint32_t cells = box.cells ? box.cells : 1;
    const struct {
        float box[4], depth, alpha;
        uint32_t cells;
        int32_t reach_px;
    } push = {{box.left, 0, box.right != 0 ? box.right : 1, 1},
              box.depth,
              box.blends && !box.stays_opaque ? 0.5F : 1,
              cells,
              box.reach_px};
    if (box.label)
        ex_begin_label(rig->app, box.label);
    ex_bind(rig->app, pipeline);
    ex_push(rig->app, pipeline, &push, sizeof(push));
    vkCmdDraw(rig->app->commands, box.shader == SAMPLE_IN_VERTICES ? 3 : 6 * cells * cells,
              box.instances ? box.instances : 1, 0, 0);
    if (box.label)
        ex_end_label(rig->app);
}

void rig_end(struct rig *rig)
{
    ex_end_pass(rig->app);
}

void rig_pass(struct rig *rig, struct ex_pass_info info, struct box box)
{
    rig_begin(rig, info);
    rig_draw(rig, box);
    rig_end(rig);
}

void rig_dispatch(struct rig *rig, const struct ex_image *image)
{
    struct ex_pipeline *pipeline = &rig->pipelines[take_place(&rig->pipeline_count)];
    if (!pipeline->handle) {
        const struct ex_buffer buffer =
            ex_create_buffer(rig->app, sizeof(uint32_t), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
        const struct ex_binding binding =
            image ? (struct ex_binding){VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = image}
                  : (struct ex_binding){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &buffer};
        const struct ex_bindings bindings = ex_create_bindings(rig->app, &binding, 1);
        *pipeline = ex_create_compute_pipeline(
            rig->app, image ? EX_SHADER(stamp_comp) : EX_SHADER(count_comp), &bindings);
    }
    ex_dispatch(rig->app, "tally", pipeline, (VkExtent2D){1, 1});
}

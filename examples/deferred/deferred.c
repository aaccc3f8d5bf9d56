// Deferred shading. With subpasses or local read the G-buffer stays on the tile; with two passes it goes out
// to memory and comes back.
#include "common/field.h"
#include "gbuffer.frag.h"
#include "gbuffer_lighting.frag.h"

enum way {
    SUBPASSES,
    LOCAL_READ,
    TWO_PASSES
};
// Attachments 0 to 3 are the G-buffer's colours.
enum {
    COLOR_COUNT = 4,
    DEPTH = 4,
    GBUFFER_COUNT = 5,
    TARGET = 5,
    GBUFFER = EX_BIT(GBUFFER_COUNT) - 1
};

struct renderer {
    enum way way;
    struct ex_image gbuffer[GBUFFER_COUNT];
    struct ex_pass passes[2];
    struct ex_pipeline geometry, lighting;
};

// Dynamic rendering has no subpasses to say which attachments a shader reads and writes: these tables do.
#define UNUSED VK_ATTACHMENT_UNUSED
static const uint32_t gbuffer_slots[COLOR_COUNT + 1] = {0, 1, 2, 3, UNUSED};
static const uint32_t target_slots[COLOR_COUNT + 1] = {UNUSED, UNUSED, UNUSED, UNUSED, 0};
static const uint32_t depth_slot = DEPTH;

static VkRenderingAttachmentLocationInfo output_locations(const uint32_t *slots, const void *next)
{
    return (VkRenderingAttachmentLocationInfo){
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO,
        .pNext = next,
        .colorAttachmentCount = COLOR_COUNT + 1,
        .pColorAttachmentLocations = slots,
    };
}

static const VkRenderingInputAttachmentIndexInfo input_indices = {
    .sType = VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO,
    .colorAttachmentCount = COLOR_COUNT + 1,
    .pColorAttachmentInputIndices = gbuffer_slots,
    .pDepthInputAttachmentIndex = &depth_slot,
};

static struct ex_pass_info gbuffer_pass(const struct renderer *renderer, const char *label, enum ex_load load,
                                        enum ex_store store)
{
    struct ex_pass_info info = {.label = label};
    for (uint32_t index = 0; index < GBUFFER_COUNT; index++)
        info.attachments[index] = (struct ex_attachment){&renderer->gbuffer[index], load, store};
    return info;
}

static void create_passes(struct ex_app *app, struct renderer *renderer)
{
    VkImageUsageFlags usage = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    if (renderer->way != TWO_PASSES)
        usage |= VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    for (uint32_t index = 0; index < GBUFFER_COUNT; index++) {
        VkFormat format = index == DEPTH ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_R8G8B8A8_UNORM;
        renderer->gbuffer[index] = ex_create_attachment(app, format, VK_SAMPLE_COUNT_1_BIT, usage);
    }

    const struct ex_attachment target = {&app->target, EX_DONT_LOAD, EX_STORE};
    const struct ex_subpass lighting = {.outputs = EX_BIT(TARGET), .inputs = GBUFFER};
    struct ex_pass_info info = gbuffer_pass(renderer, "deferred", EX_CLEAR, EX_DISCARD);
    info.attachments[TARGET] = target;
    switch (renderer->way) {
    case SUBPASSES:
        info.subpasses[0].outputs = GBUFFER;
        info.subpasses[1] = lighting;
        renderer->passes[0] = ex_create_pass(app, &info);
        break;
    case LOCAL_READ:
        renderer->passes[0] = ex_describe_rendering(&info);
        break;
    case TWO_PASSES:
        info = gbuffer_pass(renderer, "G-buffer", EX_CLEAR, EX_STORE);
        renderer->passes[0] = ex_create_pass(app, &info);
        info = gbuffer_pass(renderer, "lighting", EX_LOAD, EX_DISCARD);
        info.attachments[TARGET] = target;
        info.subpasses[0] = lighting;
        renderer->passes[1] = ex_create_pass(app, &info);
        break;
    }
}

static void create_pipelines(struct ex_app *app, struct renderer *renderer, const struct ex_field *field)
{
    bool local_read = renderer->way == LOCAL_READ;
    VkRenderingAttachmentLocationInfo to_gbuffer = output_locations(gbuffer_slots, NULL);
    struct ex_pipeline_info geometry =
        ex_field_pipeline(field, &renderer->passes[0], EX_SHADER(gbuffer_frag));
    geometry.next = local_read ? &to_gbuffer : NULL;
    renderer->geometry = ex_create_pipeline(app, &geometry);

    struct ex_binding inputs[1 + GBUFFER_COUNT] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, &field->view}};
    for (uint32_t index = 0; index < GBUFFER_COUNT; index++) {
        inputs[1 + index] =
            (struct ex_binding){VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, .image = &renderer->gbuffer[index]};
        if (local_read)
            inputs[1 + index].layout = VK_IMAGE_LAYOUT_GENERAL;
    }
    struct ex_bindings bindings = ex_create_bindings(app, inputs, EX_COUNT(inputs));
    VkRenderingAttachmentLocationInfo to_target = output_locations(target_slots, &input_indices);
    struct ex_pipeline_info lighting = {
        .fragment = EX_SHADER(gbuffer_lighting_frag),
        .bindings = &bindings,
        .pass = &renderer->passes[renderer->way == TWO_PASSES],
        .subpass = renderer->way == SUBPASSES,
        .next = local_read ? &to_target : NULL,
    };
    renderer->lighting = ex_create_pipeline(app, &lighting);
}

static void draw_with_local_read(const struct ex_app *app, const struct renderer *renderer,
                                 const struct ex_field *field)
{
    VkRenderingAttachmentLocationInfo to_gbuffer = output_locations(gbuffer_slots, NULL);
    VkRenderingAttachmentLocationInfo to_target = output_locations(target_slots, NULL);
    ex_begin_rendering(app, &renderer->passes[0], NULL);
    EX_FUNCTION(app, vkCmdSetRenderingAttachmentLocationsKHR)(app->commands, &to_gbuffer);
    ex_draw_field(app, field, &renderer->geometry);

    ex_barrier_by_region(app, VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT, VK_ACCESS_2_INPUT_ATTACHMENT_READ_BIT);
    EX_FUNCTION(app, vkCmdSetRenderingAttachmentLocationsKHR)(app->commands, &to_target);
    EX_FUNCTION(app, vkCmdSetRenderingInputAttachmentIndicesKHR)(app->commands, &input_indices);
    ex_draw_screen(app, &renderer->lighting);
    ex_end_rendering(app, &renderer->passes[0]);
}

static void draw_with_render_passes(const struct ex_app *app, const struct renderer *renderer,
                                    const struct ex_field *field)
{
    ex_begin_pass(app, &renderer->passes[0]);
    ex_draw_field(app, field, &renderer->geometry);
    if (renderer->way == SUBPASSES) {
        vkCmdNextSubpass(app->commands, VK_SUBPASS_CONTENTS_INLINE);
    } else {
        ex_end_pass(app);
        ex_begin_pass(app, &renderer->passes[1]);
    }
    ex_draw_screen(app, &renderer->lighting);
    ex_end_pass(app);
}

int main(int argc, char **argv)
{
    uint32_t way = SUBPASSES;
    const struct ex_option options[] = {
        {"--way", "how lighting gets the G-buffer (subpasses)", &way, "subpasses|local-read|two-passes"},
        {0},
    };
    struct ex_program program = {"Deferred shading with four RGBA8 targets and D32.", .options = options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    struct ex_local_read_features features;
    struct ex_needs needs = ex_need_local_read(&features, NULL);
    struct ex_app *app = ex_open(&settings, way == LOCAL_READ ? &needs : NULL);

    struct ex_field *field = ex_create_field(app, NULL);
    struct renderer renderer = {.way = way};
    create_passes(app, &renderer);
    create_pipelines(app, &renderer, field);

    while (ex_begin_frame(app)) {
        ex_move_view(app, &field->view);
        if (way == LOCAL_READ)
            draw_with_local_read(app, &renderer, field);
        else
            draw_with_render_passes(app, &renderer, field);
        ex_end_frame(app);
    }
    ex_destroy_field(field);
    ex_close(app);
    return 0;
}

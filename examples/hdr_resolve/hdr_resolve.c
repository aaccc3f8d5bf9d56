// A custom MSAA resolve for high dynamic range. Averaging radiance lets one bright sample swamp an edge, so
// each sample is tone-mapped first. On the tile, a coverage attachment tells which samples came from one
// fragment, and each distinct colour is read once; the conventional way stores all the samples and reads all
// of them.
#include "common/field.h"
#include "radiance.frag.h"
#include "radiance_and_coverage.frag.h"
#include "resolve_distinct.frag.h"
#include "resolve_stored.frag.h"

enum way {
    ON_TILE,
    IN_MEMORY
};

static const VkSampleCountFlagBits sample_count = VK_SAMPLE_COUNT_4_BIT;
static const VkFormat radiance_format = VK_FORMAT_R16G16B16A16_SFLOAT;

struct renderer {
    struct ex_image depth, radiance, coverage;
    struct ex_pass passes[2];
    struct ex_shader scene_shader;
    struct ex_pipeline resolve;
};

static void create_on_tile(struct ex_app *app, struct renderer *renderer)
{
    const VkImageUsageFlags usage =
        VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    renderer->radiance = ex_create_attachment(app, radiance_format, sample_count, usage);
    renderer->coverage = ex_create_attachment(app, VK_FORMAT_R8_UNORM, sample_count, usage);
    const uint32_t colors = EX_BIT(0) | EX_BIT(1);
    struct ex_pass_info pass = {
        .label = "scene and resolve",
        .attachments = {{&renderer->radiance, EX_CLEAR, EX_DISCARD},
                        {&renderer->coverage, EX_CLEAR, EX_DISCARD},
                        {&renderer->depth, EX_CLEAR, EX_DISCARD},
                        {&app->target, EX_DONT_LOAD, EX_STORE}},
        .subpasses = {{.outputs = colors | EX_BIT(2)}, {.outputs = EX_BIT(3), .inputs = colors}},
    };
    renderer->passes[0] = ex_create_pass(app, &pass);
    renderer->scene_shader = EX_SHADER(radiance_and_coverage_frag);

    const struct ex_binding inputs[] = {
        {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, .image = &renderer->radiance},
        {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, .image = &renderer->coverage},
    };
    struct ex_bindings bindings = ex_create_bindings(app, inputs, EX_COUNT(inputs));
    struct ex_pipeline_info resolve = {.fragment = EX_SHADER(resolve_distinct_frag),
                                       .bindings = &bindings,
                                       .pass = &renderer->passes[0],
                                       .subpass = 1};
    renderer->resolve = ex_create_pipeline(app, &resolve);
}

static void create_in_memory(struct ex_app *app, struct renderer *renderer)
{
    renderer->radiance = ex_create_attachment(app, radiance_format, sample_count, VK_IMAGE_USAGE_SAMPLED_BIT);
    struct ex_pass_info scene = {
        "scene", {{&renderer->radiance, EX_CLEAR, EX_STORE}, {&renderer->depth, EX_CLEAR, EX_DISCARD}}};
    renderer->passes[0] = ex_create_pass(app, &scene);
    renderer->passes[1] =
        ex_create_pass(app, &(struct ex_pass_info){"resolve", {{&app->target, EX_DONT_LOAD, EX_STORE}}});
    renderer->scene_shader = EX_SHADER(radiance_frag);

    struct ex_binding samples = {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, .image = &renderer->radiance};
    struct ex_bindings bindings = ex_create_bindings(app, &samples, 1);
    struct ex_pipeline_info resolve = {
        .fragment = EX_SHADER(resolve_stored_frag), .bindings = &bindings, .pass = &renderer->passes[1]};
    renderer->resolve = ex_create_pipeline(app, &resolve);
}

int main(int argc, char **argv)
{
    uint32_t way = ON_TILE;
    const struct ex_option options[] = {
        {"--way", "resolve in a subpass, or from stored samples (tile)", &way, "tile|memory"},
        {0},
    };
    struct ex_program program = {"Resolves 4x MSAA with tone mapping before the average.",
                                 .options = options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    bool on_tile = way == ON_TILE;
    const struct ex_needs tile_needs = {.extensions = {VK_EXT_POST_DEPTH_COVERAGE_EXTENSION_NAME}};
    struct ex_app *app = ex_open(&settings, on_tile ? &tile_needs : NULL);
    struct ex_field *field = ex_create_field(app, NULL);

    struct renderer renderer = {
        .depth = ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, sample_count,
                                      VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT),
    };
    if (on_tile)
        create_on_tile(app, &renderer);
    else
        create_in_memory(app, &renderer);
    struct ex_pipeline_info scene_info = ex_field_pipeline(field, &renderer.passes[0], renderer.scene_shader);
    struct ex_pipeline scene = ex_create_pipeline(app, &scene_info);

    while (ex_begin_frame(app)) {
        ex_move_view(app, &field->view);
        ex_begin_pass(app, &renderer.passes[0]);
        ex_draw_field(app, field, &scene);
        if (on_tile) {
            vkCmdNextSubpass(app->commands, VK_SUBPASS_CONTENTS_INLINE);
        } else {
            ex_end_pass(app);
            ex_begin_pass(app, &renderer.passes[1]);
        }
        ex_draw_screen(app, &renderer.resolve);
        ex_end_pass(app);
        ex_end_frame(app);
    }
    ex_destroy_field(field);
    ex_close(app);
    return 0;
}

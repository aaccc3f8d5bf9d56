// Order-independent transparency: each pixel keeps its four nearest fragments, sorted, and blends them at the
// end. With ordered attachment access they live on the tile; the conventional way is a linked list in memory.
#include "common/field.h"
#include "composite_list.frag.h"
#include "composite_tile.frag.h"
#include "insert_in_list.frag.h"
#include "insert_on_tile.frag.h"

enum way {
    ON_TILE,
    IN_MEMORY
};
// The scene has about two fragments for each pixel.
enum {
    NODES_PER_PIXEL = 4,
    NODE_B = 3 * sizeof(uint32_t)
};

struct renderer {
    struct ex_image depths, colors; // on the tile: one layer in each channel
    struct ex_buffer heads, nodes;  // in memory
    struct ex_pass passes[2];
    struct ex_pipeline insert, composite;
};

static void create_on_tile(struct ex_app *app, struct renderer *renderer, const struct ex_field *field)
{
    const VkImageUsageFlags usage =
        VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    renderer->depths = ex_create_attachment(app, VK_FORMAT_R32G32B32A32_UINT, VK_SAMPLE_COUNT_1_BIT, usage);
    renderer->colors = ex_create_attachment(app, VK_FORMAT_R32G32B32A32_UINT, VK_SAMPLE_COUNT_1_BIT, usage);
    const uint32_t layers = EX_BIT(0) | EX_BIT(1);
    const VkClearColorValue empty = {.uint32 = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX}};
    struct ex_pass_info pass = {
        .label = "transparency",
        .attachments = {{&renderer->depths, EX_CLEAR, EX_DISCARD, empty},
                        {&renderer->colors, EX_CLEAR, EX_DISCARD},
                        {&app->target, EX_DONT_LOAD, EX_STORE}},
        .subpasses = {{layers, layers,
                       .flags = VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_BIT_EXT},
                      {EX_BIT(2), layers}},
    };
    renderer->passes[0] = ex_create_pass(app, &pass);

    struct ex_binding inputs[] = {
        {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, .image = &renderer->depths},
        {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, .image = &renderer->colors},
    };
    struct ex_bindings read_only = ex_field_bindings(app, field, &field->color_map, inputs, EX_COUNT(inputs));
    struct ex_pipeline_info composite = {.fragment = EX_SHADER(composite_tile_frag),
                                         .bindings = &read_only,
                                         .pass = &renderer->passes[0],
                                         .subpass = 1};
    renderer->composite = ex_create_pipeline(app, &composite);

    inputs[0].layout = inputs[1].layout = VK_IMAGE_LAYOUT_GENERAL;
    struct ex_bindings read_write =
        ex_field_bindings(app, field, &field->color_map, inputs, EX_COUNT(inputs));
    struct ex_pipeline_info insert =
        ex_field_pipeline(field, &renderer->passes[0], EX_SHADER(insert_on_tile_frag));
    insert.bindings = &read_write;
    insert.depth = EX_DEPTH_OFF;
    insert.blend_flags = VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT;
    renderer->insert = ex_create_pipeline(app, &insert);
}

static void draw_on_tile(const struct ex_app *app, const struct renderer *renderer,
                         const struct ex_field *field)
{
    ex_begin_pass(app, &renderer->passes[0]);
    ex_draw_field(app, field, &renderer->insert);
    vkCmdNextSubpass(app->commands, VK_SUBPASS_CONTENTS_INLINE);
    ex_draw_screen(app, &renderer->composite);
    ex_end_pass(app);
}

static void create_in_memory(struct ex_app *app, struct renderer *renderer, const struct ex_field *field)
{
    // list.glsl: two words before the heads.
    VkDeviceSize pixel_count = (VkDeviceSize)app->settings.size.width * app->settings.size.height;
    renderer->heads = ex_create_buffer(app, (2 + pixel_count) * sizeof(uint32_t),
                                       VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    *(uint32_t *)renderer->heads.data = app->settings.size.width;
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(app->physical_device, &properties);
    VkDeviceSize nodes_B = pixel_count * NODES_PER_PIXEL * NODE_B;
    if (nodes_B > properties.limits.maxStorageBufferRange)
        ex_fail("the lists do not fit in one of this driver's storage buffers: choose a smaller --size");
    renderer->nodes = ex_create_buffer(app, nodes_B, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    const struct ex_binding lists[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &renderer->heads},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &renderer->nodes},
    };
    struct ex_bindings bindings = ex_field_bindings(app, field, &field->color_map, lists, EX_COUNT(lists));

    renderer->passes[0] =
        ex_create_pass(app, &(struct ex_pass_info){"lists", {{&app->target, EX_DONT_LOAD, EX_DISCARD}}});
    struct ex_pipeline_info insert =
        ex_field_pipeline(field, &renderer->passes[0], EX_SHADER(insert_in_list_frag));
    insert.bindings = &bindings;
    insert.depth = EX_DEPTH_OFF;
    insert.blend = EX_NO_COLOR;
    renderer->insert = ex_create_pipeline(app, &insert);

    renderer->passes[1] =
        ex_create_pass(app, &(struct ex_pass_info){"composite", {{&app->target, EX_DONT_LOAD, EX_STORE}}});
    struct ex_pipeline_info composite = {
        .fragment = EX_SHADER(composite_list_frag), .bindings = &bindings, .pass = &renderer->passes[1]};
    renderer->composite = ex_create_pipeline(app, &composite);
}

static void draw_in_memory(const struct ex_app *app, const struct renderer *renderer,
                           const struct ex_field *field)
{
    ex_begin_label(app, "clear lists");
    vkCmdFillBuffer(app->commands, renderer->heads.handle, sizeof(uint32_t), VK_WHOLE_SIZE, 0);
    ex_end_label(app);
    ex_begin_pass(app, &renderer->passes[0]);
    ex_draw_field(app, field, &renderer->insert);
    ex_end_pass(app);
    ex_begin_pass(app, &renderer->passes[1]);
    ex_draw_screen(app, &renderer->composite);
    ex_end_pass(app);
}

int main(int argc, char **argv)
{
    uint32_t way = ON_TILE;
    const struct ex_option options[] = {
        {"--way", "where each pixel's fragments are kept (tile)", &way, "tile|memory"},
        {0},
    };
    struct ex_program program = {"Draws translucent objects in no order, and blends them in order.",
                                 .options = options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    bool on_tile = way == ON_TILE;

    VkPhysicalDeviceRasterizationOrderAttachmentAccessFeaturesEXT ordered_access = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_FEATURES_EXT,
        .rasterizationOrderColorAttachmentAccess = VK_TRUE,
    };
    const struct ex_needs tile_needs = {
        .extensions = {VK_EXT_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_EXTENSION_NAME},
        .feature_chain = &ordered_access,
    };
    const struct ex_needs memory_needs = {.features.fragmentStoresAndAtomics = VK_TRUE};
    struct ex_app *app = ex_open(&settings, on_tile ? &tile_needs : &memory_needs);
    struct ex_field *field =
        ex_create_field(app, &(struct ex_field_info){.object_count = 150, .crowding = 0.8F});

    struct renderer renderer = {0};
    if (on_tile)
        create_on_tile(app, &renderer, field);
    else
        create_in_memory(app, &renderer, field);

    while (ex_begin_frame(app)) {
        ex_move_view(app, &field->view);
        if (on_tile)
            draw_on_tile(app, &renderer, field);
        else
            draw_in_memory(app, &renderer, field);
        ex_end_frame(app);
    }
    ex_destroy_field(field);
    ex_close(app);
    return 0;
}

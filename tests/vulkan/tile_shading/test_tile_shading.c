/* VK_QCOM_tile_shading and VK_QCOM_tile_properties, by the statements of their specification. */
#include "add_neighbor.frag.h"
#include "arguments.comp.h"
#include "blocks.comp.h"
#include "common/pipeline.h"
#include "common/tile_shading.h"
#include "corners.comp.h"
#include "depth.comp.h"
#include "pattern.frag.h"
#include "place.comp.h"
#include "samples.comp.h"
#include "samples.frag.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    /* Neither is a whole number of tiles. */
    WIDTH_PX = 150,
    HEIGHT_PX = 70,
    NOTE_WORDS = 8,
    NOTES_B = 1 << 16,
    CLEAR_VALUE = 7,
};

static struct ex_app *app;
static struct ex_image images[3]; /* Source, result and depth. */
static struct ex_buffer notes;
static struct ex_buffer readback;
static struct ex_bindings bindings;
static struct ex_pass pass;
static VkTilePropertiesQCOM tiles;

static int open_device(void **state)
{
    VkPhysicalDeviceTilePropertiesFeaturesQCOM properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TILE_PROPERTIES_FEATURES_QCOM, .tileProperties = VK_TRUE};
    VkPhysicalDeviceTileShadingFeaturesQCOM shading = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TILE_SHADING_FEATURES_QCOM,
        .pNext = &properties,
        .tileShading = VK_TRUE,
        .tileShadingFragmentStage = VK_TRUE,
        .tileShadingColorAttachments = VK_TRUE,
        .tileShadingDepthAttachments = VK_TRUE,
        .tileShadingStencilAttachments = VK_TRUE,
        .tileShadingInputAttachments = VK_TRUE,
        .tileShadingSampledAttachments = VK_TRUE,
        .tileShadingPerTileDraw = VK_TRUE,
        .tileShadingPerTileDispatch = VK_TRUE,
        .tileShadingDispatchTile = VK_TRUE,
        .tileShadingApron = VK_TRUE,
        .tileShadingAnisotropicApron = VK_TRUE,
        .tileShadingAtomicOps = VK_TRUE,
    };
    struct ex_local_read_features features;
    struct ex_needs needs = ex_need_local_read(&features, &shading);
    needs.extensions[1] = VK_QCOM_TILE_SHADING_EXTENSION_NAME;
    needs.extensions[2] = VK_QCOM_TILE_PROPERTIES_EXTENSION_NAME;
    needs.features = (VkPhysicalDeviceFeatures){.fragmentStoresAndAtomics = VK_TRUE,
                                                .sampleRateShading = VK_TRUE,
                                                .shaderStorageImageMultisample = VK_TRUE,
                                                .occlusionQueryPrecise = VK_TRUE};
    app = ex_open(&(struct ex_settings){.name = "tile shading", .size = {WIDTH_PX, HEIGHT_PX}}, &needs);

    const VkImageUsageFlags color_usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    images[0] = ex_create_attachment(app, VK_FORMAT_R32_UINT, VK_SAMPLE_COUNT_1_BIT, color_usage);
    images[1] = ex_create_attachment(app, VK_FORMAT_R32_UINT, VK_SAMPLE_COUNT_1_BIT, color_usage);
    images[2] =
        ex_create_attachment(app, VK_FORMAT_D32_SFLOAT, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_USAGE_SAMPLED_BIT);
    notes = ex_create_buffer(app, NOTES_B,
                             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    readback = ex_create_buffer(app, sizeof(uint32_t[HEIGHT_PX][WIDTH_PX]), VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    const struct ex_binding resources[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &notes},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = &images[0]},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = &images[1]},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = &images[2], .layout = VK_IMAGE_LAYOUT_GENERAL,
         .sampler = ex_create_sampler(app, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, false)},
    };
    bindings = ex_create_bindings(app, resources, EX_COUNT(resources));
    pass = ex_describe_rendering(
        &(struct ex_pass_info){.attachments = {{&images[0]}, {&images[1]}, {&images[2]}}});
    for (size_t index = 0; index < EX_COUNT(images); index++)
        ex_transition(app, &images[index], VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    return 0;
}

static int close_device(void **state)
{
    ex_close(app);
    return 0;
}

/* The info needs only its attachments. */
static void begin_shading_tiles(VkRenderingInfo info, VkExtent2D apron_px)
{
    const VkRenderPassTileShadingCreateInfoQCOM shading = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_TILE_SHADING_CREATE_INFO_QCOM,
        .flags = VK_TILE_SHADING_RENDER_PASS_ENABLE_BIT_QCOM,
        .tileApronSize = apron_px,
    };
    info.sType = VK_STRUCTURE_TYPE_RENDERING_INFO;
    info.pNext = &shading;
    info.renderArea.extent = app->settings.size;
    info.layerCount = 1;
    tiles = (VkTilePropertiesQCOM){.sType = VK_STRUCTURE_TYPE_TILE_PROPERTIES_QCOM};
    assert_int_equal(EX_FUNCTION(app, vkGetDynamicRenderingTilePropertiesQCOM)(app->device, &info, &tiles),
                     VK_SUCCESS);
    assert_true(tiles.tileSize.width < WIDTH_PX && tiles.tileSize.height < HEIGHT_PX);

    memset(notes.data, 0, NOTES_B);
    EX_FUNCTION(app, vkCmdBeginRendering)(app->commands, &info);
    vkCmdSetViewport(app->commands, 0, 1,
                     &(VkViewport){.width = WIDTH_PX, .height = HEIGHT_PX, .maxDepth = 1});
    vkCmdSetScissor(app->commands, 0, 1, &info.renderArea);
    ex_push(app, &(struct ex_pipeline){.bindings = bindings}, &app->settings.size,
            sizeof(app->settings.size));
}

static void begin_pass(VkAttachmentLoadOp source_load, VkExtent2D apron_px)
{
    VkRenderingAttachmentInfo attachments[EX_COUNT(images)];
    for (size_t index = 0; index < EX_COUNT(images); index++) {
        attachments[index] = (VkRenderingAttachmentInfo){
            .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = images[index].view,
            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
            .loadOp = index == 0 ? source_load : VK_ATTACHMENT_LOAD_OP_CLEAR,
        };
    }
    attachments[0].clearValue.color.uint32[0] = CLEAR_VALUE;
    attachments[2].clearValue.depthStencil.depth = 1;
    begin_shading_tiles((VkRenderingInfo){.colorAttachmentCount = 2,
                                          .pColorAttachments = attachments,
                                          .pDepthAttachment = &attachments[2]},
                        apron_px);
}

static void end_pass(void)
{
    EX_FUNCTION(app, vkCmdEndRendering)(app->commands);
    ex_transition(app, &images[1], VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_GENERAL);
    const VkBufferImageCopy whole = {.imageSubresource = EX_COLOR_LAYER,
                                     .imageExtent = {WIDTH_PX, HEIGHT_PX, 1}};
    vkCmdCopyImageToBuffer(app->commands, images[1].handle, VK_IMAGE_LAYOUT_GENERAL, readback.handle, 1,
                           &whole);
    ex_submit(app);
}

static void bind_graphics(struct ex_shader fragment, enum ex_depth depth)
{
    const struct ex_pipeline pipeline = ex_create_pipeline(
        app, &(struct ex_pipeline_info){
                 .fragment = fragment, .bindings = &bindings, .pass = &pass, .depth = depth});
    ex_bind(app, &pipeline);
}

static void bind_compute(struct ex_shader shader)
{
    const struct ex_pipeline pipeline = ex_create_compute_pipeline(app, shader, &bindings);
    ex_bind(app, &pipeline);
}

/* Twice, so that a small parameter buffer has somewhere to split the pass. */
static void draw_pattern(void)
{
    bind_graphics(EX_SHADER(pattern_frag), EX_DEPTH_WRITE);
    vkCmdDraw(app->commands, 3, 1, 0, 0);
    vkCmdDraw(app->commands, 3, 1, 0, 0);
}

static void dispatch_over_tiles(struct ex_shader shader)
{
    ex_begin_per_tile(app);
    bind_compute(shader);
    EX_FUNCTION(app, vkCmdDispatchTileQCOM)(
        app->commands, &(VkDispatchTileInfoQCOM){.sType = VK_STRUCTURE_TYPE_DISPATCH_TILE_INFO_QCOM});
    ex_end_per_tile(app);
}

static void assert_result(uint32_t (*expected)(int x_px, int y_px))
{
    const uint32_t *texels = readback.data;
    for (int y_px = 0; y_px < HEIGHT_PX; y_px++) {
        for (int x_px = 0; x_px < WIDTH_PX; x_px++) {
            if (texels[y_px * WIDTH_PX + x_px] != expected(x_px, y_px))
                fail_msg("pixel (%d, %d) is %u, not %u", x_px, y_px, texels[y_px * WIDTH_PX + x_px],
                         expected(x_px, y_px));
        }
    }
}

static int clamp(int value, int size)
{
    if (value < 0)
        return 0;
    return value < size ? value : size - 1;
}

static uint32_t pattern(int x_px, int y_px)
{
    return (uint32_t)(1 + clamp(x_px, WIDTH_PX) + 1000 * clamp(y_px, HEIGHT_PX));
}

static void a_dispatch_runs_once_on_each_tile_and_knows_which(void **state)
{
    begin_pass(VK_ATTACHMENT_LOAD_OP_CLEAR, (VkExtent2D){1, 2});
    ex_begin_per_tile(app);
    bind_compute(EX_SHADER(place_comp));
    vkCmdDispatch(app->commands, 2, 1, 1);
    ex_end_per_tile(app);
    end_pass();

    const VkExtent3D size_px = tiles.tileSize;
    const uint32_t columns = (WIDTH_PX + size_px.width - 1) / size_px.width;
    const uint32_t rows = (HEIGHT_PX + size_px.height - 1) / size_px.height;
    const uint32_t *words = notes.data;
    bool seen[NOTES_B / sizeof(uint32_t[NOTE_WORDS])] = {0};
    assert_int_equal(words[0], 2 * columns * rows);
    for (const uint32_t *note = words + 1; note < words + 1 + (size_t)words[0] * NOTE_WORDS;
         note += NOTE_WORDS) {
        const uint32_t sizes[] = {size_px.width, size_px.height, size_px.depth, 1, 2};
        assert_memory_equal(note + 2, sizes, sizeof(sizes));
        assert_true(note[0] % size_px.width == 0 && note[1] % size_px.height == 0);
        const uint32_t group = 2 * (note[1] / size_px.height * columns + note[0] / size_px.width) + note[7];
        assert_true(group < words[0] && !seen[group]);
        seen[group] = true;
    }
    assert_true(tiles.apronSize.width == 1 && tiles.apronSize.height == 2);
}

static uint32_t block_starts(int x_px, int y_px)
{
    return x_px % 2 == 0 && y_px % 4 == 0 ? 2 : 0;
}

static void an_area_dispatch_has_one_invocation_for_each_block(void **state)
{
    begin_pass(VK_ATTACHMENT_LOAD_OP_CLEAR, (VkExtent2D){0, 0});
    dispatch_over_tiles(EX_SHADER(blocks_comp));
    dispatch_over_tiles(EX_SHADER(blocks_comp));
    end_pass();
    assert_result(block_starts);
}

static uint32_t pattern_corners(int x_px, int y_px)
{
    const int across_px = (int)tiles.apronSize.width;
    const int down_px = (int)tiles.apronSize.height;
    return pattern(x_px - across_px, y_px - down_px) + 2 * pattern(x_px + across_px, y_px - down_px) +
           4 * pattern(x_px - across_px, y_px + down_px) + 8 * pattern(x_px + across_px, y_px + down_px);
}

static uint32_t cleared_corners(int x_px, int y_px)
{
    return (1 + 2 + 4 + 8) * CLEAR_VALUE;
}

static void an_apron_is_cleared(void **state)
{
    begin_pass(VK_ATTACHMENT_LOAD_OP_CLEAR, (VkExtent2D){8, 8});
    dispatch_over_tiles(EX_SHADER(corners_comp));
    end_pass();
    assert_result(cleared_corners);
}

static void an_apron_is_drawn_but_not_counted(void **state)
{
    VkQueryPool pool = VK_NULL_HANDLE;
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_OCCLUSION,
                                        .queryCount = 1};
    assert_int_equal(vkCreateQueryPool(app->device, &info, NULL, &pool), VK_SUCCESS);
    vkCmdResetQueryPool(app->commands, pool, 0, 1);

    begin_pass(VK_ATTACHMENT_LOAD_OP_CLEAR, (VkExtent2D){3, 1});
    vkCmdBeginQuery(app->commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    draw_pattern();
    vkCmdEndQuery(app->commands, pool, 0);
    dispatch_over_tiles(EX_SHADER(corners_comp));
    end_pass();
    assert_result(pattern_corners);

    uint32_t samples = 0;
    assert_int_equal(vkGetQueryPoolResults(app->device, pool, 0, 1, sizeof(samples), &samples, 0, 0),
                     VK_SUCCESS);
    assert_int_equal(samples, 2 * WIDTH_PX * HEIGHT_PX);
    vkDestroyQueryPool(app->device, pool, NULL);
}

static void an_apron_is_loaded_as_it_was_before_any_tile_was_stored(void **state)
{
    begin_pass(VK_ATTACHMENT_LOAD_OP_CLEAR, (VkExtent2D){0, 0});
    draw_pattern();
    end_pass();

    begin_pass(VK_ATTACHMENT_LOAD_OP_LOAD, (VkExtent2D){2, 5});
    dispatch_over_tiles(EX_SHADER(corners_comp));
    vkCmdClearAttachments(app->commands, 1, &(VkClearAttachment){.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT}, 1,
                          &(VkClearRect){.rect.extent = app->settings.size, .layerCount = 1});
    end_pass();
    assert_result(pattern_corners);
}

static uint32_t filtered_depth(int x_px, int y_px)
{
    return (uint32_t)(2 * (x_px | 1) - 1);
}

static void depth_is_sampled_from_the_tile(void **state)
{
    begin_pass(VK_ATTACHMENT_LOAD_OP_CLEAR, (VkExtent2D){0, 1});
    draw_pattern();
    dispatch_over_tiles(EX_SHADER(depth_comp));
    end_pass();
    assert_result(filtered_depth);
}

static uint32_t three_neighbors(int x_px, int y_px)
{
    return 3 * pattern(x_px & ~7, y_px & ~7);
}

static void fragments_read_the_tile_in_rasterization_order(void **state)
{
    begin_pass(VK_ATTACHMENT_LOAD_OP_CLEAR, (VkExtent2D){0, 0});
    draw_pattern();
    ex_barrier_by_region(app, VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT,
                         VK_ACCESS_2_SHADER_TILE_ATTACHMENT_READ_BIT_QCOM);
    bind_graphics(EX_SHADER(add_neighbor_frag), EX_DEPTH_OFF);
    vkCmdDraw(app->commands, 3, 2, 0, 0);
    vkCmdDraw(app->commands, 3, 1, 0, 0);
    end_pass();
    assert_result(three_neighbors);
}

static uint32_t neighbors_by_column(int x_px, int y_px)
{
    const uint32_t top_px = (uint32_t)y_px / tiles.tileSize.height * tiles.tileSize.height;
    const uint32_t draw_count = 1 + (1 + (uint32_t)x_px / tiles.tileSize.width);
    return draw_count * (pattern(x_px & ~7, y_px & ~7) + top_px);
}

static void each_tile_draws_what_its_own_dispatch_asked_for(void **state)
{
    const VkMemoryBarrier2 arguments = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
        .srcStageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
        .srcAccessMask = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT,
        .dstAccessMask = VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT,
    };
    const VkDependencyInfo dependency = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                         .dependencyFlags = VK_DEPENDENCY_BY_REGION_BIT,
                                         .memoryBarrierCount = 1,
                                         .pMemoryBarriers = &arguments};
    begin_pass(VK_ATTACHMENT_LOAD_OP_CLEAR, (VkExtent2D){0, 0});
    draw_pattern();
    ex_begin_per_tile(app);
    bind_graphics(EX_SHADER(add_neighbor_frag), EX_DEPTH_OFF);
    vkCmdDraw(app->commands, 3, 1, 0, 0);
    bind_compute(EX_SHADER(arguments_comp));
    vkCmdDispatch(app->commands, 1, 1, 1);
    EX_FUNCTION(app, vkCmdPipelineBarrier2)(app->commands, &dependency);
    vkCmdDrawIndirect(app->commands, notes.handle, 0, 1, 0);
    ex_end_per_tile(app);
    end_pass();
    assert_result(neighbors_by_column);
}

static struct ex_image create_stencil(void)
{
    struct ex_image image = {.format = VK_FORMAT_S8_UINT, .resting_layout = VK_IMAGE_LAYOUT_GENERAL};
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = image.format,
        .extent = {WIDTH_PX, HEIGHT_PX, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_4_BIT,
        .usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT,
    };
    VkMemoryRequirements needs;
    EX_CHECK(vkCreateImage(app->device, &info, NULL, &image.handle));
    vkGetImageMemoryRequirements(app->device, image.handle, &needs);
    const VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                         .allocationSize = needs.size,
                                         .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    EX_CHECK(vkAllocateMemory(app->device, &memory, NULL, &image.memory));
    EX_CHECK(vkBindImageMemory(app->device, image.handle, image.memory, 0));
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = image.handle,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                        .format = image.format,
                                        .subresourceRange = {VK_IMAGE_ASPECT_STENCIL_BIT, 0, 1, 0, 1}};
    EX_CHECK(vkCreateImageView(app->device, &view, NULL, &image.view));
    ex_own(app, VK_OBJECT_TYPE_DEVICE_MEMORY, image.memory);
    ex_own(app, VK_OBJECT_TYPE_IMAGE, image.handle);
    ex_own(app, VK_OBJECT_TYPE_IMAGE_VIEW, image.view);

    const VkImageMemoryBarrier transition = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                             .newLayout = image.resting_layout,
                                             .image = image.handle,
                                             .subresourceRange = view.subresourceRange};
    vkCmdPipelineBarrier(app->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &transition);
    return image;
}

static void every_sample_of_an_input_and_of_stencil_can_be_read(void **state)
{
    const struct ex_image values =
        ex_create_attachment(app, VK_FORMAT_R32_UINT, VK_SAMPLE_COUNT_4_BIT,
                             VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT);
    const struct ex_image stencil = create_stencil();
    const struct ex_binding resources[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &notes},
        {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, .image = &values},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = &stencil,
         .sampler = ex_create_sampler(app, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, false)},
    };
    bindings = ex_create_bindings(app, resources, EX_COUNT(resources));
    pass = ex_describe_rendering(&(struct ex_pass_info){"samples", {{&values, EX_DONT_LOAD, EX_STORE}}});
    ex_begin_rendering(app, &pass, NULL);
    bind_graphics(EX_SHADER(samples_frag), EX_DEPTH_OFF);
    vkCmdDraw(app->commands, 3, 1, 0, 0);
    ex_end_rendering(app, &pass);

    const VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageView = values.view,
                                             .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD};
    VkRenderingAttachmentInfo cleared = color;
    cleared.imageView = stencil.view;
    cleared.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    cleared.clearValue.depthStencil.stencil = CLEAR_VALUE;
    begin_shading_tiles((VkRenderingInfo){.colorAttachmentCount = 1,
                                          .pColorAttachments = &color,
                                          .pStencilAttachment = &cleared},
                        (VkExtent2D){0, 0});
    dispatch_over_tiles(EX_SHADER(samples_comp));
    end_pass();

    const uint32_t *words = notes.data;
    assert_int_equal(words[0], 4 * WIDTH_PX * HEIGHT_PX);
    assert_int_equal(words[1], 4 * WIDTH_PX * HEIGHT_PX * CLEAR_VALUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dispatch_runs_once_on_each_tile_and_knows_which),
        cmocka_unit_test(an_area_dispatch_has_one_invocation_for_each_block),
        cmocka_unit_test(an_apron_is_cleared),
        cmocka_unit_test(an_apron_is_drawn_but_not_counted),
        cmocka_unit_test(an_apron_is_loaded_as_it_was_before_any_tile_was_stored),
        cmocka_unit_test(depth_is_sampled_from_the_tile),
        cmocka_unit_test(fragments_read_the_tile_in_rasterization_order),
        cmocka_unit_test(each_tile_draws_what_its_own_dispatch_asked_for),
        /* Last, since it replaces the bindings and the pass. */
        cmocka_unit_test(every_sample_of_an_input_and_of_stencil_can_be_read),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

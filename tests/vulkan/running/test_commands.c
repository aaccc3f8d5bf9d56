/* Commands on the whole driver. Every draw covers the target, and counts its fragments in a buffer. */
#include "common/pipeline.h"
#include "counters.h"
#include "negative_alpha.frag.h"
#include "tally.comp.h"
#include "tally.frag.h"
#include "tally.vert.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    WIDTH_PX = 70,
    HEIGHT_PX = 3,
    PIXELS = WIDTH_PX * HEIGHT_PX,
    WORD_B = sizeof(uint32_t),
    WORD_COUNT = 64,
    ARGUMENTS = 32, /* Words from here on are read by commands. */
};

static struct ex_app *app;
static struct ex_buffer tally;
static uint32_t *words;
static struct ex_pass pass;
static struct ex_pipeline graphics;
static struct ex_pipeline compute;

static int open_device(void **state)
{
    VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT,
        .conditionalRendering = VK_TRUE,
    };
    struct ex_needs needs = {
        .extensions = {VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME,
                       VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME},
        .features = {.fragmentStoresAndAtomics = VK_TRUE,
                     .multiDrawIndirect = VK_TRUE,
                     .drawIndirectFirstInstance = VK_TRUE,
                     .occlusionQueryPrecise = VK_TRUE,
                     .pipelineStatisticsQuery = VK_TRUE},
        .feature_chain = &conditions,
    };
    app = ex_open(&(struct ex_settings){.name = "commands", .size = {WIDTH_PX, HEIGHT_PX}}, &needs);
    tally = ex_create_buffer(app, (VkDeviceSize)WORD_COUNT * WORD_B,
                             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                 VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                 VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
    words = tally.data;

    struct ex_bindings bindings =
        ex_create_bindings(app, &(struct ex_binding){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &tally}, 1);
    pass = ex_create_pass(
        app, &(struct ex_pass_info){.label = "tally", .attachments = {{&app->target, EX_CLEAR, EX_STORE}}});
    graphics = ex_create_pipeline(app, &(struct ex_pipeline_info){.vertex = EX_SHADER(tally_vert),
                                                                  .fragment = EX_SHADER(tally_frag),
                                                                  .bindings = &bindings,
                                                                  .pass = &pass});
    compute = ex_create_compute_pipeline(app, EX_SHADER(tally_comp), &bindings);
    return 0;
}

static int close_device(void **state)
{
    ex_close(app);
    return 0;
}

static int begin_test(void **state)
{
    memset(words, 0, (size_t)WORD_COUNT * WORD_B);
    ex_bind(app, &graphics);
    ex_bind(app, &compute);
    return 0;
}

static VkDeviceSize offset_of_word(uint32_t word)
{
    return (VkDeviceSize)word * WORD_B;
}

static void count_in(uint32_t word)
{
    ex_push(app, &graphics, &word, sizeof(word));
}

static void draw(uint32_t instance_count)
{
    vkCmdDraw(app->commands, 3, instance_count, 0, 0);
}

static void make_readable_by_commands(VkPipelineStageFlags stages, VkAccessFlags access)
{
    ex_barrier(app, (struct ex_scope){stages, access},
               (struct ex_scope){
                   VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT,
                   VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_CONDITIONAL_RENDERING_READ_BIT_EXT});
}

static VkQueryPool create_queries(VkQueryType type, uint32_t count)
{
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = type,
        .queryCount = count,
        .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
                              VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT,
    };
    VkQueryPool pool = VK_NULL_HANDLE;
    assert_int_equal(vkCreateQueryPool(app->device, &info, NULL, &pool), VK_SUCCESS);
    vkCmdResetQueryPool(app->commands, pool, 0, count);
    return pool;
}

#define ASSERT_WORDS(first, ...)                                       \
    do {                                                               \
        const uint32_t expected[] = {__VA_ARGS__};                     \
        for (uint32_t index = 0; index < EX_COUNT(expected); index++)  \
            assert_int_equal(words[(first) + index], expected[index]); \
    } while (false)

static void each_draw_keeps_the_push_constants_of_its_time(void **state)
{
    ex_begin_pass(app, &pass);
    count_in(0);
    draw(1);
    count_in(2);
    draw(2);
    draw(1);
    ex_end_pass(app);
    count_in(5);
    vkCmdDispatch(app->commands, 2, 3, 1);
    ex_submit(app);
    ASSERT_WORDS(0, PIXELS, 0, 2 * PIXELS, PIXELS, 0, 3, 3, 0);
}

static void indirect_draws_and_their_count_are_read_when_they_run(void **state)
{
    const uint32_t arguments[] = {2, 3, 1, 0, 0, 3, 2, 0, 2, 3, 1, 0, 5};
    vkCmdUpdateBuffer(app->commands, tally.handle, offset_of_word(ARGUMENTS), sizeof(arguments), arguments);
    make_readable_by_commands(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
    ex_begin_pass(app, &pass);
    count_in(0);
    EX_FUNCTION(app, vkCmdDrawIndirectCountKHR)(app->commands, tally.handle, offset_of_word(ARGUMENTS + 1),
                                                tally.handle, offset_of_word(ARGUMENTS), 3,
                                                sizeof(VkDrawIndirectCommand));
    ex_end_pass(app);
    ex_submit(app);
    ASSERT_WORDS(0, PIXELS, 0, PIXELS, PIXELS, 0, 0);
}

static void fragments_can_write_the_arguments_of_a_dispatch(void **state)
{
    words[ARGUMENTS] = 1;
    words[ARGUMENTS + 2] = 2;
    ex_begin_pass(app, &pass);
    count_in(ARGUMENTS + 1);
    draw(1);
    ex_end_pass(app);
    make_readable_by_commands(VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT);
    count_in(0);
    vkCmdDispatchIndirect(app->commands, tally.handle, offset_of_word(ARGUMENTS));
    ex_submit(app);
    ASSERT_WORDS(0, 2 * PIXELS, 0);
}

static void fragments_can_write_the_condition_of_the_next_pass(void **state)
{
    ex_begin_pass(app, &pass);
    count_in(ARGUMENTS);
    draw(1);
    ex_end_pass(app);
    make_readable_by_commands(VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT);

    ex_begin_pass(app, &pass);
    for (uint32_t index = 0; index < 4; index++) {
        VkConditionalRenderingBeginInfoEXT condition = {
            .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
            .buffer = tally.handle,
            .offset = offset_of_word(ARGUMENTS + index / 2),
            .flags = index % 2 ? VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT : 0,
        };
        EX_FUNCTION(app, vkCmdBeginConditionalRenderingEXT)(app->commands, &condition);
        count_in(index);
        draw(1);
        EX_FUNCTION(app, vkCmdEndConditionalRenderingEXT)(app->commands);
    }
    ex_end_pass(app);
    ex_submit(app);
    ASSERT_WORDS(0, PIXELS, 0, 0, PIXELS);
}

static void overlapping_queries_count_their_own_draws(void **state)
{
    VkQueryPool samples = create_queries(VK_QUERY_TYPE_OCCLUSION, 2);
    VkQueryPool statistics = create_queries(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1);
    count_in(ARGUMENTS);

    vkCmdBeginQuery(app->commands, statistics, 0, 0);
    ex_begin_pass(app, &pass);
    for (uint32_t query = 0; query < 2; query++) {
        draw(1);
        vkCmdBeginQuery(app->commands, samples, query, VK_QUERY_CONTROL_PRECISE_BIT);
        draw(2 + query);
        vkCmdEndQuery(app->commands, samples, query);
    }
    ex_end_pass(app);
    vkCmdCopyQueryPoolResults(app->commands, samples, 0, 2, tally.handle, 0, WORD_B,
                              VK_QUERY_RESULT_WAIT_BIT);
    vkCmdDispatch(app->commands, 5, 1, 1);
    vkCmdEndQuery(app->commands, statistics, 0);
    vkCmdDispatch(app->commands, 1, 1, 1);
    vkCmdCopyQueryPoolResults(app->commands, statistics, 0, 1, tally.handle, offset_of_word(2), 0,
                              VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    ex_submit(app);

    ASSERT_WORDS(0, 2 * PIXELS, 3 * PIXELS, 3 * (1 + 2 + 1 + 3), 5, 1);
    vkDestroyQueryPool(app->device, samples, NULL);
    vkDestroyQueryPool(app->device, statistics, NULL);
}

static void a_pass_is_binned_beside_the_one_before_unless_a_barrier_forbids_it(void **state)
{
    const struct ex_scope fragments = {VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT};
    const VkPipelineStageFlags held_stages[] = {VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                                                VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                                                VK_PIPELINE_STAGE_VERTEX_SHADER_BIT};
    count_in(0);
    for (uint32_t index = 0; index < EX_COUNT(held_stages); index++) {
        ex_barrier(
            app, fragments,
            (struct ex_scope){held_stages[index], VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT});
        ex_begin_pass(app, &pass);
        draw(1);
        ex_end_pass(app);
    }
    counters_begin_capture();
    ex_submit(app);
    counters_end_capture();

    ASSERT_WORDS(0, 3 * PIXELS);
    assert_int_equal(counter_of_pass(0, "concurrent_binning"), 0);
    assert_int_equal(counter_of_pass(1, "concurrent_binning"), 1);
    assert_int_equal(counter_of_pass(2, "concurrent_binning"), 0);
}

/* Clears a target, blends so as to double it, and copies its first texels to `words`. */
static void double_by_blending(VkFormat format, VkClearColorValue color, uint32_t texel_count)
{
    const struct ex_image image =
        ex_create_attachment(app, format, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    const struct ex_attachment attachment = {&image, EX_CLEAR, EX_STORE, color};
    const struct ex_pass doubling =
        ex_create_pass(app, &(struct ex_pass_info){.label = "doubling", .attachments = {attachment}});
    const struct ex_pipeline pipeline =
        ex_create_pipeline(app, &(struct ex_pipeline_info){.fragment = EX_SHADER(negative_alpha_frag),
                                                           .bindings = &graphics.bindings,
                                                           .pass = &doubling,
                                                           .blend = EX_PREMULTIPLIED_ALPHA});
    ex_begin_pass(app, &doubling);
    ex_draw_screen(app, &pipeline);
    ex_end_pass(app);
    ex_transition(app, &image, image.resting_layout, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyImageToBuffer(
        app->commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, tally.handle, 1,
        &(VkBufferImageCopy){.imageSubresource = EX_COLOR_LAYER, .imageExtent = {texel_count, 1, 1}});
    ex_submit(app);
}

static void a_blend_factor_of_a_signed_target_reaches_two(void **state)
{
    double_by_blending(VK_FORMAT_R8G8B8A8_SNORM, (VkClearColorValue){.float32 = {20.0F / INT8_MAX}}, 1);
    assert_int_equal(words[0] & UINT8_MAX, 2 * 20);
}

static void a_target_may_have_three_words_in_a_texel(void **state)
{
    const uint32_t texel_count = 9;
    const float expected[] = {2, 4, 6};
    double_by_blending(VK_FORMAT_R32G32B32_SFLOAT, (VkClearColorValue){.float32 = {1, 2, 3}}, texel_count);
    for (size_t texel = 0; texel < texel_count; texel++)
        assert_memory_equal(&words[texel * 3], expected, sizeof(expected));
}

static void timestamps_never_go_back(void **state)
{
    VkQueryPool pool = create_queries(VK_QUERY_TYPE_TIMESTAMP, 4);
    vkCmdWriteTimestamp(app->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
    ex_begin_pass(app, &pass);
    vkCmdWriteTimestamp(app->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
    count_in(0);
    draw(1);
    vkCmdWriteTimestamp(app->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 2);
    ex_end_pass(app);
    vkCmdWriteTimestamp(app->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 3);
    ex_submit(app);

    uint64_t times[4];
    assert_int_equal(vkGetQueryPoolResults(app->device, pool, 0, 4, sizeof(times), times, sizeof(times[0]),
                                           VK_QUERY_RESULT_64_BIT),
                     VK_SUCCESS);
    assert_true(times[0] <= times[1] && times[1] <= times[2] && times[2] <= times[3] && times[0] < times[3]);
    vkDestroyQueryPool(app->device, pool, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_draw_keeps_the_push_constants_of_its_time, begin_test),
        cmocka_unit_test_setup(indirect_draws_and_their_count_are_read_when_they_run, begin_test),
        cmocka_unit_test_setup(fragments_can_write_the_arguments_of_a_dispatch, begin_test),
        cmocka_unit_test_setup(fragments_can_write_the_condition_of_the_next_pass, begin_test),
        cmocka_unit_test_setup(overlapping_queries_count_their_own_draws, begin_test),
        cmocka_unit_test_setup(a_pass_is_binned_beside_the_one_before_unless_a_barrier_forbids_it,
                               begin_test),
        cmocka_unit_test_setup(a_blend_factor_of_a_signed_target_reaches_two, begin_test),
        cmocka_unit_test_setup(a_target_may_have_three_words_in_a_texel, begin_test),
        cmocka_unit_test_setup(timestamps_never_go_back, begin_test),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

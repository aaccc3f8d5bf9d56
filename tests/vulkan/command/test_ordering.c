/* Dynamic rendering, and when barriers and queries make the queue wait for tiles. */
#include "spy.h"

#define PASS "begin(a:load+store) end"

static VkRenderingAttachmentInfo color_attachment(void)
{
    return (VkRenderingAttachmentInfo){
        .imageView = spy_view(VK_FORMAT_R8G8B8A8_UNORM, 1, 0),
        .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
    };
}

static VkRenderingInfo rendering_to(const VkRenderingAttachmentInfo *color)
{
    return (VkRenderingInfo){.layerCount = 1, .colorAttachmentCount = 1, .pColorAttachments = color};
}

static void record_pass(VkCommandBuffer commands, VkRenderingInfo info)
{
    tp_CmdBeginRendering(commands, &info);
    tp_CmdEndRendering(commands);
}

static void record_barrier(VkCommandBuffer commands, VkPipelineStageFlags source,
                           VkPipelineStageFlags destination)
{
    tp_CmdPipelineBarrier(commands, source, destination, 0, 0, NULL, 0, NULL, 0, NULL);
}

static void only_a_barrier_from_tiles_to_binning_waits(void **state)
{
    static const struct {
        VkPipelineStageFlags source;
        VkPipelineStageFlags destination;
        bool waits;
    } cases[] = {
        {VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, false},
        {VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, false},
        {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_VERTEX_INPUT_BIT, false},
        {VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, false},
        {VK_PIPELINE_STAGE_VERTEX_SHADER_BIT, VK_PIPELINE_STAGE_VERTEX_SHADER_BIT, false},
        {VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_PIPELINE_STAGE_VERTEX_SHADER_BIT, true},
        {VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, true},
        {VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT, VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT, true},
        {VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, true},
        {VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, true},
    };
    VkRenderingAttachmentInfo color = color_attachment();
    for (size_t index = 0; index < TP_COUNT_OF(cases); index++) {
        VkCommandBuffer commands = spy_record();
        record_pass(commands, rendering_to(&color));
        record_barrier(commands, cases[index].source, cases[index].destination);
        record_pass(commands, rendering_to(&color));
        assert_string_equal(spy_run(), cases[index].waits ? PASS " finish " PASS : PASS " " PASS);
    }
}

static void barriers_chain_through_a_stage_that_has_no_work(void **state)
{
    VkRenderingAttachmentInfo color = color_attachment();
    VkCommandBuffer commands = spy_record();
    record_pass(commands, rendering_to(&color));
    record_barrier(commands, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
    record_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_VERTEX_INPUT_BIT);
    assert_string_equal(spy_run(), PASS " finish");
}

static void a_barrier_in_a_pass_bins_only_for_geometry(void **state)
{
    VkRenderingAttachmentInfo color = color_attachment();
    VkRenderingInfo info = rendering_to(&color);
    VkCommandBuffer commands = spy_record();
    tp_CmdBeginRendering(commands, &info);
    record_barrier(commands, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                   VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT);
    record_barrier(commands, VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT,
                   VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT);
    tp_CmdEndRendering(commands);
    assert_string_equal(spy_run(), "begin(a:load+store) bin end");
}

static void a_suspended_pass_resumes_on_the_tile_and_resolves_once(void **state)
{
    VkRenderingAttachmentInfo color = {
        .imageView = spy_view(VK_FORMAT_R8G8B8A8_UNORM, 4, 0),
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT,
    };
    color.resolveImageView = spy_view(VK_FORMAT_R8G8B8A8_UNORM, 1, 0);
    const VkRenderingFlags flags[] = {VK_RENDERING_SUSPENDING_BIT,
                                      VK_RENDERING_RESUMING_BIT | VK_RENDERING_SUSPENDING_BIT,
                                      VK_RENDERING_RESUMING_BIT};
    for (size_t index = 0; index < TP_COUNT_OF(flags); index++) {
        VkRenderingInfo info = rendering_to(&color);
        info.flags = flags[index];
        record_pass(spy_record(), info);
    }
    assert_string_equal(spy_run(), "begin(a:clear b:none+store) resolve(a>b) end");
}

static void implicit_samples_exist_only_on_the_tile(void **state)
{
    VkRenderingAttachmentInfo color = color_attachment();
    VkRenderingInfo info = rendering_to(&color);
    info.pNext = &(VkMultisampledRenderToSingleSampledInfoEXT){
        .sType = VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT,
        .multisampledRenderToSingleSampledEnable = VK_TRUE,
        .rasterizationSamples = VK_SAMPLE_COUNT_4_BIT,
    };
    record_pass(spy_record(), info);
    assert_string_equal(spy_run(), "begin(a:load+store tile:none) resolve(a>tile) resolve(tile>a) end");

    color.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    record_pass(spy_record(), info);
    assert_string_equal(spy_run(), "begin(a:clear+store tile:clear) resolve(tile>a) end");
}

static void a_pass_takes_the_innermost_label(void **state)
{
    VkCommandBuffer commands = spy_record();
    tp_CmdEndDebugUtilsLabelEXT(commands);
    tp_CmdBeginDebugUtilsLabelEXT(commands, &(VkDebugUtilsLabelEXT){.pLabelName = "frame"});
    tp_CmdBeginDebugUtilsLabelEXT(commands, &(VkDebugUtilsLabelEXT){.pLabelName = "shadow"});
    record_pass(commands, (VkRenderingInfo){.layerCount = 1});
    tp_CmdEndDebugUtilsLabelEXT(commands);
    record_pass(spy_record(), (VkRenderingInfo){.layerCount = 1});
    assert_string_equal(spy_run(), "shadow() end frame() end");
}

static void a_multiview_query_is_available_for_each_view_after_one_wait(void **state)
{
    VkQueryPool pool = VK_NULL_HANDLE;
    VkQueryPoolCreateInfo pool_info = {.queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 4};
    assert_int_equal(tp_CreateQueryPool(spy_device(), &pool_info, NULL, &pool), VK_SUCCESS);

    VkCommandBuffer commands = spy_record();
    tp_CmdBeginRendering(commands, &(VkRenderingInfo){.viewMask = 0x5});
    tp_CmdBeginQuery(commands, pool, 1, 0);
    tp_CmdEndQuery(commands, pool, 1);
    tp_CmdEndRendering(commands);
    record_pass(commands, (VkRenderingInfo){.layerCount = 1});
    assert_string_equal(spy_run(), "begin() end begin() end finish");

    const uint32_t untouched = 7;
    uint32_t results[4][2] = {{untouched}, {untouched}, {untouched}, {untouched}};
    const uint32_t expected[4][2] = {{untouched, 0}, {0, 1}, {0, 1}, {untouched, 0}};
    assert_int_equal(tp_GetQueryPoolResults(spy_device(), pool, 0, 4, sizeof(results), results,
                                            sizeof(results[0]), VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
                     VK_NOT_READY);
    assert_memory_equal(results, expected, sizeof(results));
    tp_DestroyQueryPool(spy_device(), pool, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPY_TEST(only_a_barrier_from_tiles_to_binning_waits),
        SPY_TEST(barriers_chain_through_a_stage_that_has_no_work),
        SPY_TEST(a_barrier_in_a_pass_bins_only_for_geometry),
        SPY_TEST(a_suspended_pass_resumes_on_the_tile_and_resolves_once),
        SPY_TEST(implicit_samples_exist_only_on_the_tile),
        SPY_TEST(a_pass_takes_the_innermost_label),
        SPY_TEST(a_multiview_query_is_available_for_each_view_after_one_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

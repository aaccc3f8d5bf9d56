/* Render pass objects: which subpasses merge, and what is loaded and stored when they do not. */
#include "spy.h"

#define COLOR_FORMAT VK_FORMAT_R8G8B8A8_UNORM

/* Subpass 0 draws to a, with depth and stencil in b; subpass 1 reads a and draws to c. */
struct deferred {
    VkAttachmentDescription2 attachments[3];
    VkAttachmentReference2 references[3];
    VkSubpassDescription2 subpasses[2];
    VkSubpassDependency2 dependency;
    VkRenderPassCreateInfo2 info;
    VkImageUsageFlags usage;
};

static void describe_deferred(struct deferred *scene)
{
    *scene = (struct deferred){
        .dependency = {.srcSubpass = 0,
                       .dstSubpass = 1,
                       .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                       .dstStageMask = VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                       .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                       .dstAccessMask = VK_ACCESS_INPUT_ATTACHMENT_READ_BIT,
                       .dependencyFlags = VK_DEPENDENCY_BY_REGION_BIT},
        .subpasses = {{.colorAttachmentCount = 1,
                       .pColorAttachments = &scene->references[0],
                       .pDepthStencilAttachment = &scene->references[1]},
                      {.inputAttachmentCount = 1,
                       .pInputAttachments = &scene->references[0],
                       .colorAttachmentCount = 1,
                       .pColorAttachments = &scene->references[2]}},
        .info = {.attachmentCount = 3,
                 .pAttachments = scene->attachments,
                 .subpassCount = 2,
                 .pSubpasses = scene->subpasses,
                 .dependencyCount = 1,
                 .pDependencies = &scene->dependency},
    };
    for (uint32_t index = 0; index < 3; index++) {
        scene->references[index] =
            (VkAttachmentReference2){.attachment = index, .layout = VK_IMAGE_LAYOUT_GENERAL};
        scene->attachments[index] = (VkAttachmentDescription2){
            .format = index == 1 ? VK_FORMAT_D32_SFLOAT_S8_UINT : COLOR_FORMAT,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
            .storeOp = index == 2 ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE,
            .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
            .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        };
    }
}

static const char *run_deferred(const struct deferred *scene)
{
    VkRenderPass pass = VK_NULL_HANDLE;
    assert_int_equal(tp_CreateRenderPass2(spy_device(), &scene->info, NULL, &pass), VK_SUCCESS);

    VkImageView views[3];
    for (uint32_t index = 0; index < 3; index++)
        views[index] =
            spy_view(scene->attachments[index].format, scene->attachments[index].samples, scene->usage);
    VkFramebuffer framebuffer = VK_NULL_HANDLE;
    VkFramebufferCreateInfo info = {.renderPass = pass,
                                    .attachmentCount = 3,
                                    .pAttachments = views,
                                    .width = SPY_SIZE_PX,
                                    .height = SPY_SIZE_PX,
                                    .layers = 1};
    assert_int_equal(tp_CreateFramebuffer(spy_device(), &info, NULL, &framebuffer), VK_SUCCESS);

    VkCommandBuffer commands = spy_record();
    VkClearValue clears[3] = {0};
    VkRenderPassBeginInfo begin = {
        .renderPass = pass, .framebuffer = framebuffer, .clearValueCount = 3, .pClearValues = clears};
    tp_CmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    tp_CmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    tp_CmdEndRenderPass(commands);
    const char *calls = spy_run();

    tp_DestroyFramebuffer(spy_device(), framebuffer, NULL);
    tp_DestroyRenderPass(spy_device(), pass, NULL);
    return calls;
}

#define MERGED "begin(a:clear b:clear B:none c:clear+store) end"
#define FIRST_HALF "begin(a:clear+store b:clear B:none) end"
#define SECOND_HALF "begin(a:load c:clear+store) end"
#define SPLIT FIRST_HALF " " SECOND_HALF

static void a_dependency_by_region_merges(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    assert_string_equal(run_deferred(&scene), MERGED);
}

static void stencil_alone_is_loaded_when_either_member_asks(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.attachments[1].loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    scene.attachments[1].format = VK_FORMAT_S8_UINT;
    assert_string_equal(run_deferred(&scene), "begin(a:clear B:load c:clear+store) end");
}

static void a_global_dependency_splits_and_carries_only_what_is_read(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.dependency.dependencyFlags = 0;
    assert_string_equal(run_deferred(&scene), SPLIT);
}

static void a_dependency_that_holds_vertices_waits_for_the_tiles(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.dependency.dstStageMask |= VK_PIPELINE_STAGE_VERTEX_SHADER_BIT;
    assert_string_equal(run_deferred(&scene), FIRST_HALF " finish " SECOND_HALF);
}

static void shader_reads_split_only_if_an_attachment_can_be_sampled(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.dependency.dstAccessMask = VK_ACCESS_SHADER_READ_BIT;
    assert_string_equal(run_deferred(&scene), MERGED);
    scene.usage = VK_IMAGE_USAGE_SAMPLED_BIT;
    assert_string_equal(run_deferred(&scene),
                        "begin(d:clear+store e:clear E:none) end begin(d:load f:clear+store) end");
}

static void side_effects_split(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.dependency.srcStageMask |= VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT;
    scene.dependency.srcAccessMask |= VK_ACCESS_SHADER_WRITE_BIT;
    assert_string_equal(run_deferred(&scene), SPLIT);
}

static void attachments_that_may_alias_split(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.attachments[1].flags = VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT;
    scene.attachments[2].flags = VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT;
    assert_string_equal(run_deferred(&scene), SPLIT);
}

static void a_read_only_aspect_is_not_stored(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.references[1].layout = VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL;
    scene.attachments[1].loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    scene.attachments[1].storeOp = VK_ATTACHMENT_STORE_OP_STORE;
    scene.attachments[1].stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE;
    assert_string_equal(run_deferred(&scene), "begin(a:clear b:load B:none+store c:clear+store) end");
}

static void both_aspects_of_an_input_are_carried(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.dependency.dependencyFlags = 0;
    scene.references[1].aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT;
    scene.subpasses[1].pInputAttachments = &scene.references[1];
    assert_string_equal(
        run_deferred(&scene),
        "begin(a:clear b:clear+store B:none+store) end begin(b:load B:load c:clear+store) end");
}

static void tile_shading_merges_across_dispatches_with_a_barrier(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.info.pNext = &(VkRenderPassTileShadingCreateInfoQCOM){
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_TILE_SHADING_CREATE_INFO_QCOM,
        .flags = VK_TILE_SHADING_RENDER_PASS_ENABLE_BIT_QCOM};
    scene.dependency.srcStageMask = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    scene.dependency.srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT;
    scene.dependency.dstStageMask = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
    assert_string_equal(run_deferred(&scene), "begin(a:clear b:clear B:none c:clear+store) barrier end");
}

static void an_unused_attachment_is_left_alone(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.references[2].attachment = VK_ATTACHMENT_UNUSED;
    assert_string_equal(run_deferred(&scene), "begin(a:clear b:clear B:none) end");
}

static void a_view_that_is_new_after_a_split_is_cleared(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.dependency.dependencyFlags = 0;
    scene.subpasses[0].viewMask = 0x3;
    scene.subpasses[1].viewMask = 0x6;
    assert_string_equal(run_deferred(&scene), FIRST_HALF " begin(a:load c:clear+store) clear(a views 4) end");
}

static void a_resolve_target_is_neither_loaded_nor_cleared(void **state)
{
    struct deferred scene;
    describe_deferred(&scene);
    scene.attachments[0].samples = VK_SAMPLE_COUNT_4_BIT;
    scene.attachments[1].samples = VK_SAMPLE_COUNT_4_BIT;
    scene.attachments[2].loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    scene.subpasses[0].pResolveAttachments = &scene.references[2];
    assert_string_equal(run_deferred(&scene), "begin(a:clear b:clear B:none c:none+store) resolve(a>c) end");
}

static void feedback_tells_what_merged(void **state)
{
    VkRenderPassCreationFeedbackInfoEXT whole = {0};
    VkRenderPassSubpassFeedbackInfoEXT second = {0};
    struct deferred scene;
    describe_deferred(&scene);
    scene.info.pNext = &(VkRenderPassCreationFeedbackCreateInfoEXT){
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_FEEDBACK_CREATE_INFO_EXT,
        .pRenderPassFeedback = &whole};
    VkRenderPassSubpassFeedbackCreateInfoEXT request = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_SUBPASS_FEEDBACK_CREATE_INFO_EXT, .pSubpassFeedback = &second};
    scene.subpasses[1].pNext = &request;

    run_deferred(&scene);
    assert_int_equal(whole.postMergeSubpassCount, 1);
    assert_int_equal(second.subpassMergeStatus, VK_SUBPASS_MERGE_STATUS_MERGED_EXT);
    assert_int_equal(second.postMergeIndex, 0);

    request.pNext = &(VkRenderPassCreationControlEXT){
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_CONTROL_EXT, .disallowMerging = VK_TRUE};
    run_deferred(&scene);
    assert_int_equal(whole.postMergeSubpassCount, 2);
    assert_int_equal(second.subpassMergeStatus, VK_SUBPASS_MERGE_STATUS_DISALLOWED_EXT);
    assert_int_equal(second.postMergeIndex, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPY_TEST(a_dependency_by_region_merges),
        SPY_TEST(stencil_alone_is_loaded_when_either_member_asks),
        SPY_TEST(a_global_dependency_splits_and_carries_only_what_is_read),
        SPY_TEST(a_dependency_that_holds_vertices_waits_for_the_tiles),
        SPY_TEST(shader_reads_split_only_if_an_attachment_can_be_sampled),
        SPY_TEST(side_effects_split),
        SPY_TEST(attachments_that_may_alias_split),
        SPY_TEST(a_read_only_aspect_is_not_stored),
        SPY_TEST(both_aspects_of_an_input_are_carried),
        SPY_TEST(tile_shading_merges_across_dispatches_with_a_barrier),
        SPY_TEST(an_unused_attachment_is_left_alone),
        SPY_TEST(a_view_that_is_new_after_a_split_is_cleared),
        SPY_TEST(a_resolve_target_is_neither_loaded_nor_cleared),
        SPY_TEST(feedback_tells_what_merged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* VK_QCOM_tile_memory_heap: how long contents last, by the statements of its specification. */
#include "counters.h"
#include "fixture.h"

#include <string.h>

enum {
    SMALL_B = 256,
    LARGE_B = 4096,
    SIDE_PX = 32,
    MARK = 0x12345678,
};

/* Each buffer fills its own allocation. */
static struct fixture fixture;
static struct fixture_buffer small;
static struct fixture_buffer large;
static struct fixture_buffer readback;

static uint32_t tile_memory_type_bits(void)
{
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(fixture.physical_device, &properties);
    uint32_t bits = 0;
    for (uint32_t type = 0; type < properties.memoryTypeCount; type++) {
        if (properties.memoryHeaps[properties.memoryTypes[type].heapIndex].flags &
            VK_MEMORY_HEAP_TILE_MEMORY_BIT_QCOM)
            bits |= 1U << type;
    }
    return bits;
}

static VkTileMemoryRequirementsQCOM tile_requirements(const VkBufferCreateInfo *info, uint32_t *type_bits)
{
    VkTileMemoryRequirementsQCOM on_tile = {.sType = VK_STRUCTURE_TYPE_TILE_MEMORY_REQUIREMENTS_QCOM};
    VkMemoryRequirements2 requirements = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2,
                                          .pNext = &on_tile};
    const VkDeviceBufferMemoryRequirements request = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS, .pCreateInfo = info};
    DEVICE_COMMAND(&fixture, vkGetDeviceBufferMemoryRequirements)(fixture.device, &request, &requirements);
    *type_bits = requirements.memoryRequirements.memoryTypeBits & tile_memory_type_bits();
    return on_tile;
}

static VkBufferCreateInfo tile_buffer_info(VkDeviceSize size_B)
{
    return (VkBufferCreateInfo){
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size_B,
        .usage = VK_BUFFER_USAGE_TILE_MEMORY_BIT_QCOM | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
}

static struct fixture_buffer create_tile_buffer(VkDeviceSize size_B)
{
    const VkBufferCreateInfo info = tile_buffer_info(size_B);
    uint32_t type_bits = 0;
    const VkTileMemoryRequirementsQCOM needs = tile_requirements(&info, &type_bits);
    struct fixture_buffer buffer = {
        .memory = fixture_allocate(&fixture, (VkMemoryRequirements){needs.size, needs.alignment, type_bits},
                                   0, NULL)};
    CHECK(vkCreateBuffer(fixture.device, &info, NULL, &buffer.handle));
    CHECK(vkBindBufferMemory(fixture.device, buffer.handle, buffer.memory, 0));
    return buffer;
}

static int set_up(void **state)
{
    fixture_open(&fixture);
    small = create_tile_buffer(SMALL_B);
    large = create_tile_buffer(LARGE_B);
    readback = fixture_buffer_create(&fixture, LARGE_B);
    return 0;
}

static int tear_down(void **state)
{
    fixture_buffer_destroy(&fixture, small);
    fixture_buffer_destroy(&fixture, large);
    fixture_buffer_destroy(&fixture, readback);
    fixture_close(&fixture);
    return 0;
}

static void bind(VkCommandBuffer commands, VkDeviceMemory memory)
{
    const VkTileMemoryBindInfoQCOM info = {.sType = VK_STRUCTURE_TYPE_TILE_MEMORY_BIND_INFO_QCOM,
                                           .memory = memory};
    DEVICE_COMMAND(&fixture, vkCmdBindTileMemoryQCOM)(commands, memory ? &info : NULL);
}

static void order_transfers(VkCommandBuffer commands)
{
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .dstAccessMask =
                                         VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

static VkCommandBuffer begin_with_marks(void)
{
    VkCommandBuffer commands = fixture_begin(&fixture);
    bind(commands, large.memory);
    vkCmdFillBuffer(commands, large.handle, 0, VK_WHOLE_SIZE, MARK);
    order_transfers(commands);
    return commands;
}

static void act(VkCommandBuffer commands)
{
    vkCmdFillBuffer(commands, readback.handle, 0, VK_WHOLE_SIZE, 0);
    order_transfers(commands);
}

static void read_back(VkCommandBuffer commands, struct fixture_buffer buffer, VkDeviceSize size_B)
{
    memset(readback.data, 0, LARGE_B);
    bind(commands, buffer.memory);
    vkCmdCopyBuffer(commands, buffer.handle, readback.handle, 1, &(VkBufferCopy){.size = size_B});
}

static size_t marked_B(void)
{
    const uint32_t *words = readback.data;
    size_t count = 0;
    while (count < LARGE_B / sizeof(*words) && words[count] == MARK)
        count++;
    return count * sizeof(*words);
}

static void only_what_asks_and_fits_may_be_there(void **state)
{
    uint32_t type_bits = 0;
    VkBufferCreateInfo info = tile_buffer_info(UINT64_C(1) << 30);
    assert_int_equal(tile_requirements(&info, &type_bits).size, 0);
    info.size = SMALL_B;
    info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    assert_int_equal(tile_requirements(&info, &type_bits).size, 0);
    assert_int_equal(type_bits, 0);
}

static void contents_last_through_a_batch(void **state)
{
    VkCommandBuffer batch[] = {begin_with_marks(), fixture_begin(&fixture)};
    read_back(batch[1], large, LARGE_B);
    CHECK(vkEndCommandBuffer(batch[0]));
    CHECK(vkEndCommandBuffer(batch[1]));
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 2, .pCommandBuffers = batch};
    CHECK(vkQueueSubmit(fixture.queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(fixture.queue));
    assert_int_equal(marked_B(), LARGE_B);
}

static void contents_end_with_the_batch(void **state)
{
    fixture_run(&fixture, begin_with_marks());
    VkCommandBuffer commands = fixture_begin(&fixture);
    read_back(commands, large, LARGE_B);
    fixture_run(&fixture, commands);
    assert_int_equal(marked_B(), 0);
}

static void allocations_alias_the_start_of_the_heap(void **state)
{
    VkCommandBuffer commands = begin_with_marks();
    read_back(commands, small, SMALL_B);
    fixture_run(&fixture, commands);
    assert_int_equal(marked_B(), SMALL_B);
}

static void an_action_keeps_only_the_bound_range(void **state)
{
    const struct {
        VkDeviceMemory bound;
        bool acts;
        size_t kept_B;
    } cases[] = {{large.memory, true, LARGE_B},
                 {small.memory, true, SMALL_B},
                 {VK_NULL_HANDLE, true, 0},
                 {VK_NULL_HANDLE, false, LARGE_B}};
    for (uint32_t index = 0; index < COUNT_OF(cases); index++) {
        VkCommandBuffer commands = begin_with_marks();
        bind(commands, cases[index].bound);
        if (cases[index].acts)
            act(commands);
        read_back(commands, large, LARGE_B);
        fixture_run(&fixture, commands);
        assert_int_equal(marked_B(), cases[index].kept_B);
    }
}

static void render_to(VkCommandBuffer commands, VkImageView view, VkAttachmentLoadOp load)
{
    const VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageView = view,
                                             .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                             .loadOp = load,
                                             .clearValue.color.uint32 = {MARK}};
    const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea.extent = {SIDE_PX, SIDE_PX},
                                  .layerCount = 1,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &color};
    DEVICE_COMMAND(&fixture, vkCmdBeginRendering)(commands, &info);
    DEVICE_COMMAND(&fixture, vkCmdEndRendering)(commands);
}

static void an_attachment_there_moves_no_bytes_between_passes(void **state)
{
    const VkImageCreateInfo info =
        fixture_image_info(VK_FORMAT_R32_UINT, SIDE_PX, SIDE_PX,
                           VK_IMAGE_USAGE_TILE_MEMORY_BIT_QCOM | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                               VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    struct fixture_image image;
    VkMemoryRequirements requirements;
    CHECK(vkCreateImage(fixture.device, &info, NULL, &image.handle));
    vkGetImageMemoryRequirements(fixture.device, image.handle, &requirements);
    requirements.memoryTypeBits &= tile_memory_type_bits();
    image.memory = fixture_allocate(&fixture, requirements, 0, NULL);
    CHECK(vkBindImageMemory(fixture.device, image.handle, image.memory, 0));
    VkImageView view = VK_NULL_HANDLE;
    const VkImageViewCreateInfo view_info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                             .image = image.handle,
                                             .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                             .format = info.format,
                                             .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CHECK(vkCreateImageView(fixture.device, &view_info, NULL, &view));

    VkCommandBuffer commands = fixture_begin(&fixture);
    bind(commands, image.memory);
    fixture_transition(commands, image.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    for (uint32_t pass = 0; pass < 2; pass++) {
        render_to(commands, view, pass == 0 ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD);
        fixture_transition(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_GENERAL);
    }
    const VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                     .imageExtent = info.extent};
    memset(readback.data, 0, LARGE_B);
    vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, readback.handle, 1, &whole);
    counters_begin_capture();
    fixture_run(&fixture, commands);
    counters_end_capture();

    assert_int_equal(marked_B(), LARGE_B);
    assert_int_equal(counter_of_pass(0, "color_written_B"), 0);
    assert_int_equal(counter_of_pass(1, "color_read_B"), 0);
    vkDestroyImageView(fixture.device, view, NULL);
    fixture_image_destroy(&fixture, image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_asks_and_fits_may_be_there),
        cmocka_unit_test(contents_last_through_a_batch),
        cmocka_unit_test(contents_end_with_the_batch),
        cmocka_unit_test(allocations_alias_the_start_of_the_heap),
        cmocka_unit_test(an_action_keeps_only_the_bound_range),
        cmocka_unit_test(an_attachment_there_moves_no_bytes_between_passes),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

/* A 4:2:2 format of one plane is sampled as two, of which accounting must find only the one that exists. */
#include "fixture.h"
#include "sample_row.comp.h"

#include <string.h>

#define FORMAT VK_FORMAT_G8B8G8R8_422_UNORM
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define WIDTH_PX 4

struct texture {
    struct fixture_image image;
    VkSamplerYcbcrConversion conversion;
    VkSampler sampler;
    VkImageView view;
};

static struct texture create_texture(const struct fixture *fixture)
{
    VkImageCreateInfo image_info =
        fixture_image_info(FORMAT, WIDTH_PX, 1, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    struct texture texture = {.image = fixture_image_create(fixture, &image_info)};
    VkSamplerYcbcrConversionCreateInfo conversion_info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
        .format = FORMAT,
        .ycbcrModel = VK_SAMPLER_YCBCR_MODEL_CONVERSION_RGB_IDENTITY,
        .xChromaOffset = VK_CHROMA_LOCATION_MIDPOINT,
    };
    CHECK(vkCreateSamplerYcbcrConversion(fixture->device, &conversion_info, NULL, &texture.conversion));
    VkSamplerYcbcrConversionInfo conversion = {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, NULL,
                                               texture.conversion};
    VkSamplerCreateInfo sampler_info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .pNext = &conversion,
        .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
    };
    CHECK(vkCreateSampler(fixture->device, &sampler_info, NULL, &texture.sampler));
    VkImageViewCreateInfo view_info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = &conversion,
        .image = texture.image.handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = FORMAT,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    CHECK(vkCreateImageView(fixture->device, &view_info, NULL, &texture.view));
    return texture;
}

static void destroy_texture(const struct fixture *fixture, struct texture texture)
{
    vkDestroyImageView(fixture->device, texture.view, NULL);
    vkDestroySampler(fixture->device, texture.sampler, NULL);
    vkDestroySamplerYcbcrConversion(fixture->device, texture.conversion, NULL);
    fixture_image_destroy(fixture, texture.image);
}

static void neighbours_share_red_and_blue(void **state)
{
    static const uint8_t blocks[] = {10, 20, 30, 40, 50, 60, 70, 80};
    static const uint8_t expected[WIDTH_PX][4] = {
        {40, 10, 20, 255}, {40, 30, 20, 255}, {80, 50, 60, 255}, {80, 70, 60, 255}};
    const struct fixture *fixture = *state;
    struct texture texture = create_texture(fixture);
    struct fixture_buffer buffer = fixture_buffer_create(fixture, sizeof(expected));
    memcpy(buffer.data, blocks, sizeof(blocks));

    VkCommandBuffer commands = fixture_begin(fixture);
    fixture_transition(commands, texture.image.handle, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    VkBufferImageCopy upload = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {WIDTH_PX, 1, 1}};
    vkCmdCopyBufferToImage(commands, buffer.handle, texture.image.handle, GENERAL, 1, &upload);
    fixture_transition(commands, texture.image.handle, GENERAL, GENERAL);

    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT, &texture.sampler},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
    };
    const VkDescriptorImageInfo source = {.imageView = texture.view, .imageLayout = GENERAL};
    const VkDescriptorBufferInfo result = {buffer.handle, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet writes[] = {
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, VK_NULL_HANDLE, 0, 0, 1, bindings[0].descriptorType,
         &source},
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, VK_NULL_HANDLE, 1, 0, 1, bindings[1].descriptorType,
         NULL, &result},
    };
    struct fixture_kernel kernel = fixture_kernel_create(fixture, sample_row_comp, sizeof(sample_row_comp),
                                                         bindings, COUNT_OF(bindings));
    fixture_kernel_dispatch(fixture, commands, kernel, writes, COUNT_OF(writes));
    fixture_run(fixture, commands);
    assert_memory_equal(buffer.data, expected, sizeof(expected));

    fixture_kernel_destroy(fixture, kernel);
    fixture_buffer_destroy(fixture, buffer);
    destroy_texture(fixture, texture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(neighbours_share_red_and_blue)};
    return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}

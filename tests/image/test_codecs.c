/* The block decoders, against blocks worked out from the specification and against Khronos's own decoders. */
#include "image/decode.h"
#include "support.h"

#include <xxhash.h>

static void decode_row(const struct tp_image *image, uint32_t block_count)
{
    assert_true(tp_image_decode(
        &(struct tp_block_range){.image = image, .column_count = block_count, .row_count = 1}));
}

static const uint8_t *first_texel(const struct tp_plane *plane)
{
    return plane->data + plane->levels[0].offset_B;
}

/*
 * The digests are of what tcu::decompress, in Khronos's conformance suite 1.4.6.1, makes of the same blocks:
 * 2,048 in a row, whose Nth eight bytes are the XXH64 of N.
 */
static void test_random_blocks_decode_as_in_the_conformance_suite(void **state)
{
    enum {
        BLOCK_COUNT = 2048
    };
    static const struct {
        VkFormat format;
        uint64_t digest;
    } cases[] = {
        {VK_FORMAT_BC4_UNORM_BLOCK, 0x44dbfa3e77c27ce0},
        {VK_FORMAT_BC5_UNORM_BLOCK, 0x1080c407cd8e412b},
        {VK_FORMAT_BC6H_UFLOAT_BLOCK, 0xeac6b5f1bb3b1ec9},
        {VK_FORMAT_BC6H_SFLOAT_BLOCK, 0xe5d5fa691fe5735e},
        {VK_FORMAT_BC7_SRGB_BLOCK, 0x4bc5a655e5927798},
        {VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, 0x42c6603cf65eac39},
        {VK_FORMAT_ETC2_R8G8B8A1_UNORM_BLOCK, 0xf2f013f15a546cc7},
        {VK_FORMAT_ETC2_R8G8B8A8_SRGB_BLOCK, 0x2536542004ffefb4},
        {VK_FORMAT_EAC_R11_UNORM_BLOCK, 0x81b6e844bf0faea8},
        {VK_FORMAT_EAC_R11G11_UNORM_BLOCK, 0xf8e3b548f4b00c38},
    };
    for (size_t index = 0; index < TP_COUNT_OF(cases); index++) {
        const struct tp_format *format = tp_format_get(cases[index].format);
        VkExtent3D extent_px = {BLOCK_COUNT * format->block_width_px, format->block_height_px, 1};
        struct tp_image image =
            make_image(format->id, extent_px, (struct tp_image){.tiling = VK_IMAGE_TILING_LINEAR});
        for (uint64_t word = 0; word < (uint64_t)BLOCK_COUNT * format->block_size_B / sizeof(word); word++)
            memcpy(image.planes[0].data + (word * sizeof(word)), &(uint64_t){XXH64(&word, sizeof(word), 0)},
                   sizeof(word));
        decode_row(&image, BLOCK_COUNT);
        assert_int_equal(XXH64(first_texel(&image.decoded), image.decoded.levels[0].slice_pitch_B, 0),
                         cases[index].digest);
        free(image.planes[0].data);
    }
}

/* Each case gives the first four texels of a block. */
static void test_worked_blocks(void **state)
{
    static const struct {
        VkFormat format;
        uint8_t block[16];
        uint32_t texels[4];
    } cases[] = {
        /* Red above blue: two blends in thirds. */
        {VK_FORMAT_BC1_RGB_UNORM_BLOCK,
         {0x00, 0xf8, 0x1f, 0x00, 0xe4},
         {0xff0000ff, 0xffff0000, 0xff5500aa, 0xffaa0055}},
        /* Blue below red: one blend, and black. */
        {VK_FORMAT_BC1_RGB_UNORM_BLOCK,
         {0x1f, 0x00, 0x00, 0xf8, 0xe4},
         {0xffff0000, 0xff0000ff, 0xff800080, 0xff000000}},
        {VK_FORMAT_BC1_RGBA_SRGB_BLOCK,
         {0x1f, 0x00, 0x00, 0xf8, 0xe4},
         {0xffff0000, 0xff0000ff, 0xff800080, 0}},
        /* BC2 and BC3 blend in thirds in either order. */
        {VK_FORMAT_BC2_UNORM_BLOCK,
         {0x10, 0xf8, [8] = 0x1f, 0x00, 0xe0, 0x07, 0xe4},
         {0x00ff0000, 0x1100ff00, 0x88aa5500, 0xff55aa00}},
        /* Alpha codes 0, 2, 6 and 7, from 10 up to 60. */
        {VK_FORMAT_BC3_UNORM_BLOCK, {10, 60, 0x90, 0x0f}, {0x0a000000, 0x14000000, 0, 0xff000000}},
        /* The same codes from 70 down to -70, and from -128 (which means -127) up to 3. */
        {VK_FORMAT_BC4_SNORM_BLOCK, {70, 0xba, 0x90, 0x0f}, {70, 50, 0xe2, 0xce}},
        {VK_FORMAT_BC4_SNORM_BLOCK, {0x80, 3, 0x90, 0x0f}, {0x81, 0x9b, 0x81, 0x7f}},
        /* Base 60, table 13: 480 - 10 * 16 = 320 for index 3, and 480 - 16 = 464 for index 0. */
        {VK_FORMAT_EAC_R11_SNORM_BLOCK, {60, 0x2d, 0x60}, {0x280a, 0x3a0e, 0x3a0e, 0x3a0e}},
        /* Base -127 and no multiplier: -1016 - 10 is clamped to -1023; -1016 - 1 is not. */
        {VK_FORMAT_EAC_R11_SNORM_BLOCK, {0x80, 0x0d, 0x60}, {0x8001, 0x80c1, 0x80c1, 0x80c1}},
        /* A void extent is one colour; a reserved block is magenta. */
        {VK_FORMAT_ASTC_8x6_UNORM_BLOCK,
         {0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1, 1, 2, 2, 3, 3, 0xff, 0xff},
         {0xff030201, 0xff030201, 0xff030201, 0xff030201}},
        {VK_FORMAT_ASTC_4x4_UNORM_BLOCK, {0}, {0xffff00ff, 0xffff00ff, 0xffff00ff, 0xffff00ff}},
    };
    for (size_t index = 0; index < TP_COUNT_OF(cases); index++) {
        struct tp_image image = make_image(cases[index].format, (VkExtent3D){4, 1, 1}, (struct tp_image){0});
        memcpy(image.planes[0].data, cases[index].block, image.format->block_size_B);
        decode_row(&image, 1);
        size_t size_B = image.decoded.format->block_size_B;
        for (size_t column = 0; column < 4; column++) {
            uint32_t texel = 0;
            memcpy(&texel, first_texel(&image.decoded) + (column * size_B), size_B);
            assert_int_equal(texel, cases[index].texels[column]);
        }
        free(image.planes[0].data);
    }
}

static void test_a_mutable_image_is_decoded_with_both_signs(void **state)
{
    struct tp_image image = make_image(VK_FORMAT_BC4_UNORM_BLOCK, (VkExtent3D){4, 4, 1},
                                       (struct tp_image){.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT});
    /* Code 2 is a seventh of the way from 210 to 0, or a fifth of the way from -46 to 0. */
    memcpy(image.planes[0].data, (uint8_t[8]){210, 0, 2}, 8);
    decode_row(&image, 1);
    assert_int_equal(*first_texel(tp_image_decoded_plane(&image, image.format)), 180);
    assert_int_equal(*first_texel(tp_image_decoded_plane(&image, tp_format_get(VK_FORMAT_BC4_SNORM_BLOCK))),
                     256 - 37);
    free(image.planes[0].data);
}

static void test_blocks_past_the_edge_write_nothing_there(void **state)
{
    for (size_t index = 0; tp_format_at(index); index++) {
        const struct tp_format *format = tp_format_at(index);
        if (format->compression == TP_COMPRESSION_NONE)
            continue;
        struct tp_image image =
            make_image(format->id, (VkExtent3D){format->block_width_px + 1u, 3, 1}, (struct tp_image){0});
        size_t end_B = image.decoded.levels[0].offset_B + image.decoded.levels[0].slice_pitch_B;
        uint8_t before[TP_IMAGE_SLACK_B];
        memcpy(before, image.decoded.data + end_B, sizeof(before));
        decode_row(&image, 2);
        assert_memory_equal(image.decoded.data + end_B, before, sizeof(before));
        free(image.planes[0].data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_blocks_decode_as_in_the_conformance_suite),
        cmocka_unit_test(test_worked_blocks),
        cmocka_unit_test(test_a_mutable_image_is_decoded_with_both_signs),
        cmocka_unit_test(test_blocks_past_the_edge_write_nothing_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

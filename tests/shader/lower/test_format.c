/* The IR's conversions of texels, against those of src/image and the sRGB formula. */
#include "harness.h"

#include "shader/lower/format.h"

#include <math.h>
#include <string.h>

#define ROUNDS 32

/* One of each kind of channel, width and texel size. */
static const VkFormat formats[] = {
    VK_FORMAT_R8_UNORM,
    VK_FORMAT_R8G8_SNORM,
    VK_FORMAT_B8G8R8_USCALED,
    VK_FORMAT_B8G8R8A8_UNORM,
    VK_FORMAT_R8G8B8A8_SINT,
    VK_FORMAT_A8_UNORM_KHR,
    VK_FORMAT_R5G6B5_UNORM_PACK16,
    VK_FORMAT_A1R5G5B5_UNORM_PACK16,
    VK_FORMAT_A4B4G4R4_UNORM_PACK16,
    VK_FORMAT_A2R10G10B10_SNORM_PACK32,
    VK_FORMAT_A2B10G10R10_UINT_PACK32,
    VK_FORMAT_R16G16_SSCALED,
    VK_FORMAT_R16G16B16_UNORM,
    VK_FORMAT_R16G16B16A16_SFLOAT,
    VK_FORMAT_R32G32B32_SFLOAT,
    VK_FORMAT_R32G32B32A32_SINT,
    VK_FORMAT_B10G11R11_UFLOAT_PACK32,
    VK_FORMAT_E5B9G9R9_UFLOAT_PACK32,
    VK_FORMAT_X8_D24_UNORM_PACK32,
};

/* Input 0 is the offset of each lane's texel from the descriptor's memory. */
static tp_value texel_base(struct tp_builder *builder)
{
    return tp_load_member(builder, TP_IR_I64, tp_context(builder),
                          offsetof(struct job, descriptors[0].buffer.data));
}

static void build_unpack(struct tp_ir_function *function, const void *key)
{
    const struct tp_format *format = tp_format_get(*(const VkFormat *)key);
    struct tp_builder builder = begin_job(function);
    tp_value words[4];
    tp_value channels[4];
    tp_build_load_texel(&builder, format, texel_base(&builder), load_input(&builder, TP_IR_I32, 0), NULL, 0,
                        words);
    tp_build_unpack(&builder, format, words, channels);
    for (uint32_t i = 0; i < 4; i++)
        store_output(&builder, i, channels[i]);
}

/* Inputs 1 to 4 are the channels. */
static void build_pack(struct tp_ir_function *function, const void *key)
{
    const struct tp_format *format = tp_format_get(*(const VkFormat *)key);
    struct tp_builder builder = begin_job(function);
    tp_value channels[4];
    tp_value words[4];
    for (uint32_t i = 0; i < 4; i++)
        channels[i] = load_input(&builder, tp_channel_ir_type(format), 1 + i);
    tp_build_pack(&builder, format, channels, words);
    const struct tp_texel_place place = {texel_base(&builder), load_input(&builder, TP_IR_I32, 0)};
    tp_build_store_texel(&builder, format, &place, words);
}

static struct guarded_memory bind_texels(struct job *job, const struct tp_format *format)
{
    const struct guarded_memory memory = guarded_memory_create((size_t)TP_LANES * format->block_size_B);
    job->descriptors[0].buffer.data = memory.data;
    for (uint32_t lane = 0; lane < TP_LANES; lane++)
        job->inputs[0][lane].bits = lane * format->block_size_B;
    return memory;
}

/* Floats may differ by a share of their size, or of `unit`. */
static void check_channel(const struct tp_format *format, uint32_t actual_bits, uint32_t expected_bits,
                          float share, float unit)
{
    const float actual = (union lane_value){.bits = actual_bits}.number;
    const float expected = (union lane_value){.bits = expected_bits}.number;
    if (actual_bits == expected_bits)
        return;
    if (!tp_format_is_integer(format) && ((isnan(actual) && isnan(expected)) ||
                                          fabsf(actual - expected) <= share * fmaxf(fabsf(expected), unit)))
        return;
    fail_msg("%s: %a (0x%x) is not %a (0x%x)", format->name, actual, actual_bits, expected, expected_bits);
}

static void unpacking_agrees_with_the_host(void **state)
{
    struct job *job = *state;
    for (size_t i = 0; i < TP_COUNT_OF(formats); i++) {
        const struct tp_format *format = tp_format_get(formats[i]);
        struct guarded_memory memory = bind_texels(job, format);
        for (uint32_t round = 0; round < ROUNDS; round++) {
            for (uint32_t byte = 0; byte < TP_LANES * format->block_size_B; byte++)
                memory.data[byte] = round == 0 ? UINT8_MAX : (uint8_t)random_bits();
            run_routine(job, build_unpack, &formats[i], sizeof(VkFormat));
            for (uint32_t lane = 0; lane < TP_LANES; lane++) {
                VkClearColorValue expected;
                tp_format_unpack(format, memory.data + job->inputs[0][lane].bits, &expected);
                for (uint32_t channel = 0; channel < 4; channel++)
                    check_channel(format, job->outputs[channel][lane].bits, expected.uint32[channel],
                                  round == 0 ? 0.0f : 0x1p-23f, 0.0f);
            }
        }
        guarded_memory_destroy(&memory);
    }
}

static uint32_t random_channel(const struct tp_format *format)
{
    static const float special[] = {0.0f, -0.0f, 1.0f, -1.0f, 1e-6f, 7e4f, INFINITY, -INFINITY, NAN};
    if (tp_format_is_integer(format))
        return (uint32_t)((int32_t)random_bits() >> random_below(32));
    if (random_below(8) == 0)
        return (union lane_value){.number = special[random_below(TP_COUNT_OF(special))]}.bits;
    return (union lane_value){.number = random_between(-0.5f, 1.0f) * (random_below(4) ? 1.0f : 300.0f)}.bits;
}

/* Vulkan lets small floats round either way, and wide fixed point round twice. */
static float packing_tolerance(struct tp_channel channel)
{
    if (channel.type == TP_CHANNEL_UFLOAT)
        return 0x1p-5f;
    return channel.type == TP_CHANNEL_UNORM && channel.size_bits >= 16
               ? 1.01f / (float)(1 << channel.size_bits)
               : 0.0f;
}

/* The host packs clear values, whose integers are cut short. A shader's are clamped. */
static uint32_t saturated(struct tp_channel channel, union lane_value value)
{
    const int64_t count = INT64_C(1) << channel.size_bits;
    if (channel.type == TP_CHANNEL_SINT)
        return (uint32_t)TP_CLAMP(value.integer, -count / 2, count / 2 - 1);
    return channel.type == TP_CHANNEL_UINT ? (uint32_t)TP_MIN(value.bits, count - 1) : value.bits;
}

static void check_packed_lane(const struct job *job, const struct tp_format *format, uint32_t lane)
{
    VkClearColorValue color;
    for (uint32_t channel = 0; channel < 4; channel++)
        color.uint32[channel] = saturated(format->channels[channel], job->inputs[1 + channel][lane]);
    uint8_t texel[16] = {0};
    VkClearColorValue expected;
    VkClearColorValue actual;
    tp_format_pack(format, &color, texel);
    tp_format_unpack(format, texel, &expected);
    tp_format_unpack(format, job->descriptors[0].buffer.data + job->inputs[0][lane].bits, &actual);
    for (uint32_t channel = 0; channel < 4; channel++)
        check_channel(format, actual.uint32[channel], expected.uint32[channel],
                      packing_tolerance(format->channels[channel]),
                      format->channels[0].type == TP_CHANNEL_UFLOAT ? 0x1p-14f : 1.0f);
}

static void packing_agrees_with_the_host(void **state)
{
    struct job *job = *state;
    for (size_t i = 0; i < TP_COUNT_OF(formats); i++) {
        const struct tp_format *format = tp_format_get(formats[i]);
        struct guarded_memory memory = bind_texels(job, format);
        for (uint32_t round = 0; round < ROUNDS; round++) {
            for (uint32_t value = 0; value < 4 * TP_LANES; value++)
                job->inputs[1 + value / TP_LANES][value % TP_LANES].bits = random_channel(format);
            run_routine(job, build_pack, &formats[i], sizeof(VkFormat));
            for (uint32_t lane = 0; lane < TP_LANES; lane++)
                check_packed_lane(job, format, lane);
        }
        guarded_memory_destroy(&memory);
    }
}

static double srgb_code(double linear)
{
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

static void srgb_decodes_within_a_fiftieth_of_a_code(void **state)
{
    struct job *job = *state;
    const VkFormat id = VK_FORMAT_R8_SRGB;
    struct guarded_memory memory = bind_texels(job, tp_format_get(id));
    for (uint32_t first = 0; first <= UINT8_MAX; first += TP_LANES) {
        for (uint32_t lane = 0; lane < TP_LANES; lane++)
            memory.data[lane] = (uint8_t)(first + lane);
        run_routine(job, build_unpack, &id, sizeof(id));
        for (uint32_t lane = 0; lane < TP_LANES; lane++)
            assert_true(fabs(srgb_code(job->outputs[0][lane].number) - (first + lane)) < 0.02);
    }
    assert_true(job->outputs[0][TP_LANES - 1].number == 1.0f);
    guarded_memory_destroy(&memory);
}

static void srgb_encodes_to_the_nearest_code(void **state)
{
    struct job *job = *state;
    const VkFormat id = VK_FORMAT_R8_SRGB;
    const uint32_t steps = 1u << 16;
    struct guarded_memory memory = bind_texels(job, tp_format_get(id));
    for (uint32_t first = 0; first < steps; first += TP_LANES) {
        for (uint32_t lane = 0; lane < TP_LANES; lane++)
            job->inputs[1][lane].number = powf((float)(first + lane) / (float)(steps - 1), 2.0f);
        run_routine(job, build_pack, &id, sizeof(id));
        for (uint32_t lane = 0; lane < TP_LANES; lane++)
            assert_true(fabs(srgb_code(job->inputs[1][lane].number) - memory.data[lane]) < 0.512);
    }
    guarded_memory_destroy(&memory);
}

int run_format_tests(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(unpacking_agrees_with_the_host),
        JOB_TEST(packing_agrees_with_the_host),
        JOB_TEST(srgb_decodes_within_a_fiftieth_of_a_code),
        JOB_TEST(srgb_encodes_to_the_nearest_code),
    };
    return cmocka_run_group_tests_name("formats", tests, NULL, NULL);
}

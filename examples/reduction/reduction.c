// Sums 2^24 floats: each workgroup adds its part through shared memory, and the host adds the parts.
#include "common/picture.h"
#include "common/pipeline.h"
#include "reduction.comp.h"

#include <stdio.h>

// reduction.comp has 256 invocations that take 4 elements each.
enum {
    ELEMENTS_PER_GROUP = 1024,
    PERIOD = 7
};

int main(int argc, char **argv)
{
    uint32_t power = 24;
    const struct ex_option options[] = {
        {"--power", "sum 2^N elements (24)", &power, .minimum = 10, .maximum = 25},
        {0},
    };
    struct ex_program program = {
        "Sums floats, element i being i mod 7. The picture shows the workgroups' sums.", {512, 64}, options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    struct ex_app *app =
        ex_open(&settings, &(struct ex_needs){.target_usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT});

    uint32_t count = 1U << power;
    uint32_t group_count = count / ELEMENTS_PER_GROUP;
    struct ex_buffer elements =
        ex_create_buffer(app, count * sizeof(float), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    struct ex_buffer sums =
        ex_create_buffer(app, group_count * sizeof(float), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    double expected = 0;
    for (uint32_t index = 0; index < count; index++) {
        ((float *)elements.data)[index] = (float)(index % PERIOD);
        expected += index % PERIOD;
    }
    const struct ex_binding buffers[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &elements},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &sums},
    };
    struct ex_bindings bindings = ex_create_bindings(app, buffers, EX_COUNT(buffers));
    struct ex_pipeline pipeline = ex_create_compute_pipeline(app, EX_SHADER(reduction_comp), &bindings);
    // A window stays black until there are sums to show.
    ex_show_numbers(app, &(float){0}, (VkExtent2D){1, 1});

    while (ex_begin_frame(app)) {
        ex_dispatch(app, "reduction", &pipeline, (VkExtent2D){group_count, 1});
        ex_end_frame(app);
    }

    double total = 0;
    for (uint32_t group = 0; group < group_count; group++)
        total += ((const float *)sums.data)[group];
    printf("sum: %.0f\n", total);
    ex_show_numbers(app, sums.data, (VkExtent2D){group_count, 1});
    ex_close(app);
    if (total != expected)
        ex_fail("the sum should be %.0f", expected);
    return 0;
}

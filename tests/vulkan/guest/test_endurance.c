/* Long use holds memory flat. */
#include "scene.h"

#include <malloc.h>
#include <stdio.h>

#define CYCLE_COUNT 1000
#define FRAME_COUNT 10000
#define WARM_UP_COUNT 20
/* The allocator's caches move by less than this; a leak of 64 bytes a cycle is more. */
#define SLACK_B 60000

struct usage {
    size_t heap_B;
    size_t mapping_count;
};

static struct usage measure(void)
{
    struct mallinfo2 heap = mallinfo2();
    struct usage usage = {.heap_B = heap.uordblks + heap.hblkhd};
    FILE *maps = fopen("/proc/self/maps", "re");
    for (int letter = maps ? fgetc(maps) : EOF; letter != EOF; letter = fgetc(maps))
        usage.mapping_count += letter == '\n';
    assert_true(maps && fclose(maps) == 0);
    return usage;
}

static void expect_flat_since(struct usage before)
{
    struct usage after = measure();
    assert_in_range(after.heap_B, 0, before.heap_B + SLACK_B);
    /* A sanitizer's allocator maps regions as it goes. */
    assert_in_range(after.mapping_count, 1, before.mapping_count + CYCLE_COUNT / 4);
}

static void instances_and_devices_come_and_go(void **state)
{
    for (uint32_t i = 0; i < WARM_UP_COUNT; i++)
        CHECK(scene_live_once(0));
    struct usage before = measure();
    for (uint32_t i = 0; i < CYCLE_COUNT; i++)
        CHECK(scene_live_once(0));
    expect_flat_since(before);
}

static void frames_and_pipelines_come_and_go(void **state)
{
    struct scene_device device;
    CHECK(scene_device_create(&device));
    struct usage before = {0};
    for (uint32_t round = 0; round < WARM_UP_COUNT + CYCLE_COUNT; round++) {
        if (round == WARM_UP_COUNT)
            before = measure();
        struct scene scene;
        CHECK(scene_create(&scene, &device, 0));
        for (uint32_t frame = 0; frame < FRAME_COUNT / CYCLE_COUNT; frame++)
            CHECK(scene_draw(&scene));
        scene_destroy(&scene);
    }
    expect_flat_since(before);
    scene_device_destroy(&device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instances_and_devices_come_and_go),
        cmocka_unit_test(frames_and_pipelines_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Fails each of the driver's allocations in turn, over the whole life of a device: test_faults LIBRARY. */
#include "faults.h"
#include "scene.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static const struct faults *faults;

static bool is_an_answer_to_no_memory(VkResult result)
{
    return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
           result == VK_ERROR_INITIALIZATION_FAILED || result == VK_ERROR_DEVICE_LOST;
}

/* Some allocations, a cache's for one, can be done without; the picture must then be right. */
static void fail_in_turn(bool all_later)
{
    faults->arm(UINT64_MAX, false);
    CHECK(scene_live_once(0));
    uint32_t lasting_count = faults->live_count();
    const char *report_path = getenv("TILEPIPE_JSON");
    uint32_t error_count = 0;
    uint64_t number = 0;
    do {
        /* Else the report would gather every round's device, and take ever longer to write. */
        if (report_path)
            remove(report_path);
        faults->arm(number, all_later);
        VkResult result = scene_live_once(0);
        if (result != VK_SUCCESS && !(faults->has_failed() && is_an_answer_to_no_memory(result)))
            fail_msg("failing allocation %lu gives result %d", (unsigned long)number, result);
        if (faults->live_count() != lasting_count)
            fail_msg("failing allocation %lu leaks", (unsigned long)number);
        error_count += result != VK_SUCCESS;
        number++;
    } while (faults->has_failed());
    print_message("%lu allocations, %u errors\n", (unsigned long)number - 1, error_count);
    /* The scene has more objects than this. */
    assert_true(error_count > 20);
}

static void one_allocation_fails(void **state)
{
    fail_in_turn(false);
}

static void memory_runs_out_for_good(void **state)
{
    fail_in_turn(true);
}

int main(int count, char **arguments)
{
    void *library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    faults = library ? dlsym(library, FAULTS_SYMBOL) : NULL;
    if (!faults)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_allocation_fails),
        cmocka_unit_test(memory_runs_out_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The driver as a guest in a process: its threads, forks, exits and failing allocators. */
#include "fixture.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_SECONDS 60
#define CHILD_SUCCESS 42

/* Fails the allocation with a given number, and counts those that are alive. */
struct failing_allocator {
    uint32_t calls_until_failure;
    bool has_failed;
    int live_count;
};

static size_t count_files(const char *pattern)
{
    glob_t matches;
    assert_int_equal(glob(pattern, 0, NULL, &matches), 0);
    size_t count = matches.gl_pathc;
    globfree(&matches);
    return count;
}

static void expect_success_of_child(pid_t child)
{
    assert_true(child > 0);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), CHILD_SUCCESS);
}

static void no_thread_starts_before_a_device(void **state)
{
    size_t thread_count = count_files("/proc/self/task/*");
    VkInstance instance;
    CHECK(vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO}, NULL, &instance));
    uint32_t count = 1;
    VkPhysicalDevice physical_device;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical_device));
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical_device, &properties);
    assert_memory_equal(properties.deviceName, "tilepipe", sizeof("tilepipe") - 1);
    assert_int_equal(count_files("/proc/self/task/*"), thread_count);
    vkDestroyInstance(instance, NULL);
}

static void devices_leave_no_file_open(void **state)
{
    size_t file_count = count_files("/proc/self/fd/*");
    for (int i = 0; i < 20; i++) {
        struct fixture fixture;
        fixture_open(&fixture);
        fixture_run(&fixture, fixture_begin(&fixture));
        fixture_close(&fixture);
    }
    assert_int_equal(count_files("/proc/self/fd/*"), file_count);
}

static void a_program_may_exit_while_its_queue_waits(void **state)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        static struct fixture fixture;
        fixture_open(&fixture);
        VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                          VK_SEMAPHORE_TYPE_TIMELINE};
        static VkSemaphore never;
        CHECK(vkCreateSemaphore(fixture.device,
                                &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type},
                                NULL, &never));
        VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, never, 1};
        VkSubmitInfo2 info = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 1, &wait};
        CHECK(vkQueueSubmit2(fixture.queue, 1, &info, VK_NULL_HANDLE));
        exit(CHILD_SUCCESS);
    }
    expect_success_of_child(child);
}

static void a_forked_child_finds_the_device_lost(void **state)
{
    struct fixture fixture;
    fixture_open(&fixture);
    pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        bool is_lost = vkQueueSubmit(fixture.queue, 0, NULL, VK_NULL_HANDLE) == VK_ERROR_DEVICE_LOST &&
                       vkDeviceWaitIdle(fixture.device) == VK_ERROR_DEVICE_LOST;
        fixture_close(&fixture);
        _exit(is_lost ? CHILD_SUCCESS : EXIT_FAILURE);
    }
    expect_success_of_child(child);
    fixture_run(&fixture, fixture_begin(&fixture));
    fixture_close(&fixture);
}

static void *allocate(void *data, size_t size_B, size_t alignment_B, VkSystemAllocationScope scope)
{
    struct failing_allocator *allocator = data;
    if (allocator->calls_until_failure-- == 0) {
        allocator->has_failed = true;
        return NULL;
    }
    allocator->live_count++;
    return malloc(size_B);
}

static void *reallocate(void *data, void *memory, size_t size_B, size_t alignment_B,
                        VkSystemAllocationScope scope)
{
    return memory ? realloc(memory, size_B) : allocate(data, size_B, alignment_B, scope);
}

static void release(void *data, void *memory)
{
    ((struct failing_allocator *)data)->live_count -= memory != NULL;
    free(memory);
}

/* Stops at the first error. Destroying a null handle does nothing. */
static VkResult use_descriptors(VkDevice device)
{
    VkDescriptorSetLayout layouts[2] = {VK_NULL_HANDLE};
    VkPipelineLayout pipeline_layout = VK_NULL_HANDLE;
    VkDescriptorPool pool = VK_NULL_HANDLE;
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL};
    VkDescriptorSetLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
                                                   0, 1, &binding};
    VkResult result = vkCreateDescriptorSetLayout(device, &layout_info, NULL, &layouts[0]);
    layouts[1] = layouts[0];

    VkPipelineLayoutCreateInfo pipeline_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 2,
                                                layouts};
    if (result == VK_SUCCESS)
        result = vkCreatePipelineLayout(device, &pipeline_info, NULL, &pipeline_layout);
    VkDescriptorPoolSize size = {binding.descriptorType, 2};
    VkDescriptorPoolCreateInfo pool_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 2, 1, &size};
    if (result == VK_SUCCESS)
        result = vkCreateDescriptorPool(device, &pool_info, NULL, &pool);
    VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 2,
                                            layouts};
    VkDescriptorSet sets[2];
    if (result == VK_SUCCESS)
        result = vkAllocateDescriptorSets(device, &set_info, sets);

    vkDestroyDescriptorSetLayout(device, layouts[0], NULL);
    vkDestroyPipelineLayout(device, pipeline_layout, NULL);
    vkDestroyDescriptorPool(device, pool, NULL);
    return result;
}

static VkResult create_device(VkPhysicalDevice physical_device, const VkAllocationCallbacks *callbacks,
                              VkDevice *device)
{
    float priority = 1;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, &priority};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, NULL, 0, 1, &queue};
    return vkCreateDevice(physical_device, &info, callbacks, device);
}

static VkResult use_device(VkPhysicalDevice physical_device, const VkAllocationCallbacks *callbacks)
{
    VkDevice device;
    VkResult result = create_device(physical_device, callbacks, &device);
    if (result != VK_SUCCESS)
        return result;
    result = use_descriptors(device);
    vkDestroyDevice(device, callbacks);
    return result;
}

static void each_failed_allocation_is_an_error_and_no_leak(void **state)
{
    struct fixture fixture;
    fixture_open(&fixture);
    struct failing_allocator allocator;
    VkAllocationCallbacks callbacks = {&allocator, allocate, reallocate, release};
    uint32_t failing_call = 0;
    do {
        allocator = (struct failing_allocator){.calls_until_failure = failing_call++};
        VkResult result = use_device(fixture.physical_device, &callbacks);
        assert_int_equal(result, allocator.has_failed ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS);
        assert_int_equal(allocator.live_count, 0);
    } while (allocator.has_failed);
    /* The device, two layouts, the pool and two sets at least. */
    assert_true(failing_call > 6);
    fixture_close(&fixture);
}

static void renaming_a_command_buffer_takes_no_memory(void **state)
{
    struct fixture fixture;
    fixture_open(&fixture);
    struct failing_allocator allocator = {.calls_until_failure = UINT32_MAX};
    VkAllocationCallbacks callbacks = {&allocator, allocate, reallocate, release};
    struct fixture counted;
    CHECK(create_device(fixture.physical_device, &callbacks, &counted.device));
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(vkCreateCommandPool(counted.device, &pool, NULL, &counted.command_pool));
    VkCommandBuffer commands = fixture_begin(&counted);

    int live_count = allocator.live_count;
    for (char name[] = "frame a"; name[6] <= 'z'; name[6]++) {
        VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                              VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, name};
        CHECK(DEVICE_COMMAND(&counted, vkSetDebugUtilsObjectNameEXT)(counted.device, &info));
    }
    assert_int_equal(allocator.live_count, live_count);
    vkDestroyCommandPool(counted.device, counted.command_pool, NULL);
    vkDestroyDevice(counted.device, &callbacks);
    fixture_close(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_thread_starts_before_a_device),
        cmocka_unit_test(devices_leave_no_file_open),
        cmocka_unit_test(a_program_may_exit_while_its_queue_waits),
        cmocka_unit_test(a_forked_child_finds_the_device_lost),
        cmocka_unit_test(each_failed_allocation_is_an_error_and_no_leak),
        cmocka_unit_test(renaming_a_command_buffer_takes_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

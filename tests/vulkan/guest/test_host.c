/* A host may exit, fork, close the library or load another LLVM: test_host DRIVER_LIBRARY SHARED_LLVM. */
#include "child.h"
#include "scene.h"

#include <dlfcn.h>
#include <unistd.h>

static const char *driver_path;
static const char *llvm_path;

static struct scene_device device;
static struct scene scene;

/* LeakSanitizer asks this at exit. It does not search the mappings that hold a live device's workers. */
__attribute__((visibility("default"))) int ignores_leaks(void) __asm__("__lsan_is_turned_off");

int ignores_leaks(void)
{
    return device.device != VK_NULL_HANDLE;
}

static void open_scene(void)
{
    REQUIRE(scene_device_create(&device) == VK_SUCCESS && scene_create(&scene, &device, 1) == VK_SUCCESS);
}

static void exit_after(uint32_t delay_us)
{
    open_scene();
    REQUIRE(scene_submit(&scene) == VK_SUCCESS);
    usleep(delay_us);
}

static void exit_at_any_point_of_a_first_frame(void **state)
{
    for (uint32_t delay_us = 0; delay_us < 100000; delay_us = 2 * delay_us + 500)
        child_run(exit_after, delay_us);
}

static void fork_with_work_in_flight(uint32_t delay_us)
{
    exit_after(delay_us);
    pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        REQUIRE(vkWaitForFences(device.device, 1, &scene.fence, VK_TRUE, UINT64_MAX) == VK_ERROR_DEVICE_LOST);
        scene_destroy(&scene);
        scene_device_destroy(&device);
        _exit(CHILD_SUCCESS);
    }
    REQUIRE(child_succeeds(child));
    REQUIRE(vkDeviceWaitIdle(device.device) == VK_SUCCESS && scene_draw(&scene) == VK_SUCCESS);
    scene_destroy(&scene);
    scene_device_destroy(&device);
    device.device = VK_NULL_HANDLE;
}

static void fork_at_any_point_of_a_first_frame(void **state)
{
    for (uint32_t delay_us = 0; delay_us < 100000; delay_us = 4 * delay_us + 500)
        child_run(fork_with_work_in_flight, delay_us);
}

static void close_with_work_in_flight(uint32_t unused)
{
    for (int i = 0; i < 3; i++) {
        void *library = dlopen(driver_path, RTLD_NOW);
        REQUIRE(library && dlclose(library) == 0);
    }
    void *library = dlopen(driver_path, RTLD_NOW);
    exit_after(0);
    /* Once for this program and once for the loader. */
    REQUIRE(library && dlclose(library) == 0);
    (void)dlclose(library);
    REQUIRE(vkWaitForFences(device.device, 1, &scene.fence, VK_TRUE, PATIENCE_NS) == VK_SUCCESS);
}

static void dlclose_leaves_the_code_in_place(void **state)
{
    child_run(close_with_work_in_flight, 0);
}

static void use_another_llvm(void)
{
    void *library = dlopen(llvm_path, RTLD_NOW | RTLD_GLOBAL);
    REQUIRE(library);
    void *(*create)(void) = (void *(*)(void))dlsym(library, "LLVMContextCreate");
    void (*dispose)(void *) = (void (*)(void *))dlsym(library, "LLVMContextDispose");
    void (*shut_down)(void) = (void (*)(void))dlsym(library, "LLVMShutdown");
    REQUIRE(create && dispose && shut_down);
    dispose(create());
    shut_down();
}

static void draw_beside_llvm(uint32_t llvm_is_first)
{
    if (!llvm_is_first)
        REQUIRE(scene_live_once(1) == VK_SUCCESS);
    use_another_llvm();
    REQUIRE(scene_live_once(2) == VK_SUCCESS);
}

static void another_llvm_comes_before_or_after(void **state)
{
    child_run(draw_beside_llvm, true);
    child_run(draw_beside_llvm, false);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 1;
    driver_path = arguments[1];
    llvm_path = arguments[2];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exit_at_any_point_of_a_first_frame),
        cmocka_unit_test(fork_at_any_point_of_a_first_frame),
        cmocka_unit_test(dlclose_leaves_the_code_in_place),
        cmocka_unit_test(another_llvm_comes_before_or_after),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

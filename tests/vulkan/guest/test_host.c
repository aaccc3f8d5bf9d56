/*
 * What a host process may do around the driver: test_host DRIVER_LIBRARY SHARED_LLVM. Each case runs in a
 * child that has not loaded the driver yet.
 */
#include "scene.h"

#include <dlfcn.h>
#include <fenv.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_SECONDS 120
#define CHILD_SUCCESS 42

static const char *driver_path;
static const char *llvm_path;

static void require(bool condition)
{
    if (!condition)
        _exit(EXIT_FAILURE);
}

static void run_in_child(void (*run)(uint32_t argument), uint32_t argument)
{
    pid_t child = fork();
    if (child == 0) {
        /* cmocka's handlers would carry on with the next test. */
        const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
        for (uint32_t i = 0; i < COUNT_OF(crashes); i++)
            signal(crashes[i], SIG_DFL);
        alarm(CHILD_SECONDS);
        run(argument);
        exit(CHILD_SUCCESS);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, W_EXITCODE(CHILD_SUCCESS, 0));
}

static struct scene_device device;
static struct scene scene;

static void open_scene(void)
{
    require(scene_device_create(&device) == VK_SUCCESS && scene_create(&scene, &device, 1) == VK_SUCCESS);
}

static void exit_after(uint32_t delay_us)
{
    open_scene();
    require(scene_submit(&scene) == VK_SUCCESS);
    usleep(delay_us);
}

static void exit_at_any_point_of_a_first_frame(void **state)
{
    for (uint32_t delay_us = 0; delay_us < 100000; delay_us = 2 * delay_us + 500)
        run_in_child(exit_after, delay_us);
}

static void fork_with_work_in_flight(uint32_t delay_us)
{
    exit_after(delay_us);
    pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        require(vkWaitForFences(device.device, 1, &scene.fence, VK_TRUE, UINT64_MAX) == VK_ERROR_DEVICE_LOST);
        scene_destroy(&scene);
        scene_device_destroy(&device);
        _exit(CHILD_SUCCESS);
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child && status == W_EXITCODE(CHILD_SUCCESS, 0));
    require(vkDeviceWaitIdle(device.device) == VK_SUCCESS && scene_draw(&scene) == VK_SUCCESS);
}

static void fork_at_any_point_of_a_first_frame(void **state)
{
    for (uint32_t delay_us = 0; delay_us < 100000; delay_us = 4 * delay_us + 500)
        run_in_child(fork_with_work_in_flight, delay_us);
}

static void close_with_work_in_flight(uint32_t unused)
{
    for (int i = 0; i < 3; i++) {
        void *library = dlopen(driver_path, RTLD_NOW);
        require(library && dlclose(library) == 0);
    }
    void *library = dlopen(driver_path, RTLD_NOW);
    exit_after(0);
    /* Once for this program and once for the loader. */
    require(library && dlclose(library) == 0);
    (void)dlclose(library);
    require(vkWaitForFences(device.device, 1, &scene.fence, VK_TRUE, PATIENCE_NS) == VK_SUCCESS);
}

static void dlclose_leaves_the_code_in_place(void **state)
{
    run_in_child(close_with_work_in_flight, 0);
}

static void use_another_llvm(void)
{
    void *library = dlopen(llvm_path, RTLD_NOW | RTLD_GLOBAL);
    require(library);
    void *(*create)(void) = (void *(*)(void))dlsym(library, "LLVMContextCreate");
    void (*dispose)(void *) = (void (*)(void *))dlsym(library, "LLVMContextDispose");
    void (*shut_down)(void) = (void (*)(void))dlsym(library, "LLVMShutdown");
    require(create && dispose && shut_down);
    dispose(create());
    shut_down();
}

static void draw_beside_llvm(uint32_t llvm_is_first)
{
    if (!llvm_is_first)
        require(scene_live_once(1) == VK_SUCCESS);
    use_another_llvm();
    require(scene_live_once(2) == VK_SUCCESS);
}

static void another_llvm_comes_before_or_after(void **state)
{
    run_in_child(draw_beside_llvm, true);
    run_in_child(draw_beside_llvm, false);
}

/* With no file descriptors every open fails, as in a sandbox; with no file size every write, as on a full
 * disk. */
static void draw_without(uint32_t resource)
{
    require(unsetenv("TILEPIPE_DEBUG") == 0);
    signal(SIGXFSZ, SIG_IGN);
    require(scene_device_create(&device) == VK_SUCCESS);
    struct rlimit limit;
    require(getrlimit(resource, &limit) == 0 &&
            setrlimit(resource, &(struct rlimit){0, limit.rlim_max}) == 0);
    require(scene_create(&scene, &device, 1) == VK_SUCCESS && scene_draw(&scene) == VK_SUCCESS);
    scene_destroy(&scene);
    scene_device_destroy(&device);
    require(setrlimit(resource, &limit) == 0);
}

static void draw_with_no_cache_folder(uint32_t unused)
{
    require(setenv("TILEPIPE_CACHE_DIR", "/dev/null/cache", true) == 0 && unsetenv("TILEPIPE_DEBUG") == 0);
    require(scene_live_once(1) == VK_SUCCESS);
}

static void drawing_needs_no_files(void **state)
{
    run_in_child(draw_without, RLIMIT_NOFILE);
    run_in_child(draw_without, RLIMIT_FSIZE);
    run_in_child(draw_with_no_cache_folder, 0);
}

static void draw_with_odd_state(uint32_t unused)
{
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    require(fesetround(FE_DOWNWARD) == 0 && scene_live_once(77) == VK_SUCCESS && fegetround() == FE_DOWNWARD);
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction after;
        require(sigaction(number, NULL, &after) == 0 && after.sa_handler == before[number].sa_handler);
    }
}

static void rounding_and_signal_handlers_stay_the_hosts(void **state)
{
    run_in_child(draw_with_odd_state, 0);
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
        cmocka_unit_test(drawing_needs_no_files),
        cmocka_unit_test(rounding_and_signal_handlers_stay_the_hosts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Waits that spin for a moment, then sleep on a futex. */
#include "vulkan/wait.h"

#include "vulkan/device.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* About the cost of sleeping and being woken. A longer spin would take a core from the workers. */
#define SPIN_NS 30000

uint64_t tp_deadline_after(uint64_t timeout_ns)
{
    uint64_t now_ns = tp_clock_ns();
    return timeout_ns > TP_FOREVER - now_ns ? TP_FOREVER : now_ns + timeout_ns;
}

void tp_wakeup_notify(struct tp_wakeup *wakeup)
{
    wakeup->sequence++;
    if (wakeup->sleeper_count > 0)
        syscall(SYS_futex, &wakeup->sequence, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

/* Returns at once if there has been a notice since `sequence` was read. */
static void sleep_on(struct tp_wakeup *wakeup, uint32_t sequence, uint64_t timeout_ns)
{
    struct timespec timeout = {.tv_sec = (time_t)(timeout_ns / TP_NS_PER_S),
                               .tv_nsec = (long)(timeout_ns % TP_NS_PER_S)};
    wakeup->sleeper_count++;
    syscall(SYS_futex, &wakeup->sequence, FUTEX_WAIT, sequence, &timeout, NULL, 0);
    wakeup->sleeper_count--;
}

VkResult tp_wait(struct tp_device *device, const struct tp_wait *wait)
{
    struct tp_wakeup *wakeup = wait->wakeup ? wait->wakeup : &device->progress;
    uint64_t longest_sleep_ns = wait->poll_interval_ns ? wait->poll_interval_ns : TP_FOREVER;
    uint64_t spin_end_ns = tp_deadline_after(SPIN_NS);
    for (;;) {
        uint32_t sequence = wakeup->sequence;
        bool is_over = wait->is_over(wait->context);
        if (!wait->outlasts_device && tp_device_is_lost(device))
            return tp_device_status(device);
        if (is_over)
            return VK_SUCCESS;
        uint64_t now_ns = tp_clock_ns();
        if (now_ns >= wait->deadline_ns)
            return VK_TIMEOUT;
        if (now_ns < spin_end_ns)
            sched_yield();
        else
            sleep_on(wakeup, sequence, TP_MIN(wait->deadline_ns - now_ns, longest_sleep_ns));
    }
}

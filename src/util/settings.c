#include "util/settings.h"

#include "util/log.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_PARAMETER_BUFFER_B (UINT64_C(64) << 20)
#define MAX_PARAMETER_BUFFER_B (UINT64_C(1) << 40)
#define MAX_WATCHDOG_MS UINT64_C(1000000000)

/* A container's quota in whole CPUs, rounded up, or 0 when it has none. */
static uint32_t cgroup_cpu_count(void)
{
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return 0;
    char line[64] = "";
    const bool has_line = fgets(line, sizeof(line), file) != NULL;
    fclose(file);

    char *rest = NULL;
    const uint64_t quota_us = strtoull(line, &rest, 10);
    const uint64_t period_us = strtoull(rest, NULL, 10);
    if (!has_line || period_us == 0)
        return 0;
    return (uint32_t)TP_MIN(tp_divide_up(quota_us, period_us), TP_MAX_THREADS);
}

static uint32_t usable_cpu_count(void)
{
    cpu_set_t allowed;
    uint32_t count = TP_MAX_THREADS;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
        count = TP_MIN((uint32_t)CPU_COUNT(&allowed), count);
    const uint32_t quota = cgroup_cpu_count();
    return quota > 0 ? TP_MIN(quota, count) : count;
}

static enum tp_isa best_isa(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return TP_ISA_BASELINE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return TP_ISA_AVX512;
    return TP_ISA_AVX2;
#else
    return TP_ISA_BASELINE;
#endif
}

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && text[0] != '\0' ? text : NULL;
}

static bool read_number(const char *name, uint64_t largest, uint64_t *value)
{
    const char *text = variable(name);
    if (!text)
        return true;
    char *rest = NULL;
    errno = 0;
    *value = strtoull(text, &rest, 10);
    if (errno == 0 && *rest == '\0' && *value >= 1 && *value <= largest)
        return true;
    tp_log("%s must be a whole number from 1 to %" PRIu64, name, largest);
    return false;
}

static bool read_isa(enum tp_isa *isa)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    const enum tp_isa best = best_isa();
    const char *text = variable("TILEPIPE_ISA");
    *isa = best;
    if (!text)
        return true;
    for (uint32_t index = 0; index < TP_COUNT_OF(names); index++) {
        if (strcasecmp(text, names[index]) != 0)
            continue;
        *isa = (enum tp_isa)index;
        if (*isa > best)
            tp_log("TILEPIPE_ISA asks for %s, but the most that this CPU has is %s", names[index],
                   names[best]);
        return *isa <= best;
    }
    tp_log("TILEPIPE_ISA must be avx512, avx2 or baseline");
    return false;
}

static bool read_device_type(bool *integrated)
{
    const char *text = variable("TILEPIPE_DEVICE_TYPE");
    *integrated = text && strcasecmp(text, "integrated") == 0;
    if (!text || *integrated || strcasecmp(text, "cpu") == 0)
        return true;
    tp_log("TILEPIPE_DEVICE_TYPE must be cpu or integrated");
    return false;
}

static bool read_conformance_version(uint8_t version[4])
{
    const char *text = variable("TILEPIPE_CONFORMANCE_VERSION");
    for (uint32_t part = 0; text && part < 4; part++) {
        char *rest = NULL;
        const unsigned long number = strtoul(text, &rest, 10);
        if (rest == text || number > UINT8_MAX || *rest != (part < 3 ? '.' : '\0')) {
            tp_log("TILEPIPE_CONFORMANCE_VERSION must be four numbers up to 255, such as 1.0.0.0");
            return false;
        }
        version[part] = (uint8_t)number;
        text = rest + 1;
    }
    return true;
}

static bool read_debug_flags(uint32_t *flags)
{
#define NAME(identifier, name) name,
#define SPACED_NAME(identifier, name) " " name
    static const char *const names[] = {TP_DEBUG_FLAGS(NAME)};
    const char *text = variable("TILEPIPE_DEBUG");
    while (text && *(text += strspn(text, ", ")) != '\0') {
        const size_t length = strcspn(text, ", ");
        uint32_t flag = 0;
        while (flag < TP_COUNT_OF(names) &&
               (strlen(names[flag]) != length || strncasecmp(text, names[flag], length) != 0))
            flag++;
        if (flag == TP_COUNT_OF(names)) {
            tp_log("TILEPIPE_DEBUG takes a comma-separated list of:" TP_DEBUG_FLAGS(SPACED_NAME));
            return false;
        }
        *flags |= 1U << flag;
        text += length;
    }
    return true;
}

bool tp_settings_read(struct tp_settings *settings)
{
    *settings = (struct tp_settings){.parameter_buffer_B = DEFAULT_PARAMETER_BUFFER_B};
    uint64_t thread_count = usable_cpu_count();
    const bool valid =
        read_number("TILEPIPE_THREADS", TP_MAX_THREADS, &thread_count) &&
        read_number("TILEPIPE_PARAMETER_BUFFER_B", MAX_PARAMETER_BUFFER_B, &settings->parameter_buffer_B) &&
        read_number("TILEPIPE_WATCHDOG_MS", MAX_WATCHDOG_MS, &settings->watchdog_ms) &&
        read_isa(&settings->isa) && read_device_type(&settings->poses_as_integrated) &&
        read_conformance_version(settings->conformance_version) && read_debug_flags(&settings->debug_flags);
    settings->thread_count = (uint32_t)thread_count;
    return valid;
}

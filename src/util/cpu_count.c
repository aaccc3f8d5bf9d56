/* Reads the affinity mask, and the CPU quotas of both versions of Linux's control groups. */
#include "util/cpu_count.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHORT_LINE_B 64

/* Where one version keeps a group's share of the CPUs. */
struct hierarchy {
    const char *mount;
    const char *quota_file;
    const char *period_file; /* NULL when the period follows the quota on its line. */
};

static const struct hierarchy version_1 = {"/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"};
static const struct hierarchy version_2 = {"/sys/fs/cgroup", "cpu.max", NULL};

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof(path), "%s/%s", folder, name);
    return length > 0 && (size_t)length < sizeof(path) ? fopen(path, "re") : NULL;
}

/* A file that cannot be read gives an empty line. */
static void read_line(const char *folder, const char *name, char line[SHORT_LINE_B])
{
    FILE *file = open_in(folder, name);
    if (!file || !fgets(line, SHORT_LINE_B, file))
        line[0] = '\0';
    if (file)
        fclose(file);
}

/* For no quota, version 1 says -1 and version 2 says "max". */
static uint32_t quota_of_group(const struct hierarchy *hierarchy, const char *folder)
{
    char line[SHORT_LINE_B];
    read_line(folder, hierarchy->quota_file, line);
    char *period = NULL;
    const long long quota_us = strtoll(line, &period, 10);
    if (hierarchy->period_file) {
        read_line(folder, hierarchy->period_file, line);
        period = line;
    }
    const long long period_us = strtoll(period, NULL, 10);
    if (quota_us <= 0 || period_us <= 0)
        return TP_NO_CPU_QUOTA;
    return (uint32_t)TP_MIN(tp_divide_up((uint64_t)quota_us, (uint64_t)period_us), TP_NO_CPU_QUOTA);
}

/* Every ancestor's quota holds too. A container may see only its own group, mounted as the top one. */
static uint32_t quota_with_ancestors(const char *root, const struct hierarchy *hierarchy, const char *group)
{
    char folder[PATH_MAX];
    const int length = snprintf(folder, sizeof(folder), "%s%s%s", root, hierarchy->mount, group);
    if (length < 0 || (size_t)length >= sizeof(folder))
        return TP_NO_CPU_QUOTA;

    char *below_mount = folder + strlen(root) + strlen(hierarchy->mount);
    uint32_t least = TP_NO_CPU_QUOTA;
    for (char *end = folder + length; end; end = strrchr(below_mount, '/')) {
        *end = '\0';
        const uint32_t quota = quota_of_group(hierarchy, folder);
        least = TP_MIN(least, quota);
    }
    return least;
}

static const struct hierarchy *hierarchy_of(char *controllers)
{
    if (controllers[0] == '\0')
        return &version_2;
    while (controllers) {
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return &version_1;
    }
    return NULL;
}

/* The line has the form NUMBER:CONTROLLERS:GROUP. */
static uint32_t quota_of_membership(const char *root, char *line)
{
    (void)strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    const char *group = strsep(&line, "\n");
    const struct hierarchy *hierarchy = group ? hierarchy_of(controllers) : NULL;
    return hierarchy ? quota_with_ancestors(root, hierarchy, group) : TP_NO_CPU_QUOTA;
}

uint32_t tp_cpu_quota(const char *root)
{
    FILE *memberships = open_in(root, "proc/self/cgroup");
    if (!memberships)
        return quota_with_ancestors(root, &version_2, "");
    uint32_t least = TP_NO_CPU_QUOTA;
    char line[PATH_MAX];
    while (fgets(line, sizeof(line), memberships)) {
        const uint32_t quota = quota_of_membership(root, line);
        least = TP_MIN(least, quota);
    }
    fclose(memberships);
    return least;
}

uint32_t tp_usable_cpu_count(void)
{
    const uint32_t quota = tp_cpu_quota("");
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        return quota;
    return TP_MIN((uint32_t)CPU_COUNT(&allowed), quota);
}

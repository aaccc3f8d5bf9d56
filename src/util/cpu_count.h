/* How many CPUs the process may keep busy. */
#pragma once

#include "util/macros.h"

#define TP_NO_CPU_QUOTA UINT32_MAX

/* The lesser of what its affinity mask and its control groups allow; UINT32_MAX if neither can be read. */
uint32_t tp_usable_cpu_count(void);

/* The control groups' quota in whole CPUs, rounded up. `root` is the folder that holds proc/ and sys/. */
uint32_t tp_cpu_quota(const char *root);

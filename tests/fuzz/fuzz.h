/* What a fuzz target is: libFuzzer calls it, and so does replay.c. A broken promise ends the program. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B);

static inline _Noreturn void fuzz_fail(const char *condition)
{
    (void)fprintf(stderr, "this does not hold: %s\n", condition);
    abort();
}

/* For readers that take a path: a file in memory that holds the data until the next call. */
static inline const char *fuzz_file(const uint8_t *data, size_t size_B)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", MFD_CLOEXEC);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    FUZZ_REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, data, size_B, 0) == (ssize_t)size_B);
    return path;
}

/* Scratch memory that is sized for the worst case. Mapped, it is zero and aligned, and costs only the pages
 * used. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

/* NULL when there is none. munmap frees it. */
static inline void *tp_map_scratch(size_t size_B)
{
    void *memory = mmap(NULL, size_B, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

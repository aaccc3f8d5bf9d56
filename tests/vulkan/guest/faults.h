/* The controls of a copy of the driver whose own allocations can be made to fail. LLVM's never do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct faults {
    /* The allocation with this number, from 0, is to fail; with `all_later`, those after it too. */
    void (*arm)(uint64_t number, bool all_later);
    bool (*has_failed)(void);
    /* Of blocks and mappings. */
    uint32_t (*live_count)(void);
};

/* A struct faults. The driver's version script lets only such names out. */
#define FAULTS_SYMBOL "vk_icd_faults"

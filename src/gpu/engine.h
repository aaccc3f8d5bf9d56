/* What the parts of the engine share. */
#pragma once

#include "gpu/gpu.h"
#include "util/pool.h"

struct tp_renderer;

struct tp_gpu {
    struct tp_settings settings;
    struct tp_compiler *compiler;
    struct tp_pool *pool;
    struct tp_renderer *renderer;
    atomic_bool failed;
};

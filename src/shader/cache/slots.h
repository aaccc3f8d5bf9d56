/* A table of code that is compiled on first use. Finding code that is there takes no lock. */
#pragma once

#include "shader/cache/cache.h"

#include <pthread.h>
#include <stdatomic.h>

struct tp_slot {
    struct tp_hash key;
    struct tp_slot *next;
    atomic_uint specialized_count; /* For a general variant: how many specialised ones it has. */

    pthread_mutex_t compiling; /* Others who want the same code wait here. */
    atomic_bool is_filled;
    struct tp_code *code; /* NULL if it failed. */
};

#define TP_SLOT_BUCKETS 32

/* All zeros is an empty table. */
struct tp_slots {
    _Atomic(struct tp_slot *) buckets[TP_SLOT_BUCKETS];
};

struct tp_slot *tp_slots_find(struct tp_slots *slots, struct tp_hash key);
/* Finds a slot or adds an empty one. NULL, after a message, when memory has run out. */
struct tp_slot *tp_slots_add(struct tp_slots *slots, struct tp_hash key);
void tp_slots_free(struct tp_slots *slots, struct tp_code_cache *cache);

/* The slot's code. The first caller has `compile` make it. NULL for a NULL slot. */
tp_shader_code tp_slot_code(struct tp_slot *slot, struct tp_code *(*compile)(const void *job),
                            const void *job);

/* Slots are only ever added, at the head of a chain, so readers need no lock. */
#include "shader/cache/slots.h"

#include "util/log.h"

#include <stdlib.h>

static struct tp_slot *search(struct tp_slot *slot, struct tp_hash key)
{
    while (slot && !tp_hashes_match(slot->key, key))
        slot = slot->next;
    return slot;
}

struct tp_slot *tp_slots_find(struct tp_slots *slots, struct tp_hash key)
{
    return search(atomic_load(&slots->buckets[key.words[0] % TP_SLOT_BUCKETS]), key);
}

struct tp_slot *tp_slots_add(struct tp_slots *slots, struct tp_hash key)
{
    struct tp_slot *found = tp_slots_find(slots, key);
    if (found)
        return found;
    struct tp_slot *slot = malloc(sizeof(*slot));
    if (!slot) {
        tp_log("out of memory while compiling a shader");
        return NULL;
    }
    *slot = (struct tp_slot){.key = key, .compiling = PTHREAD_MUTEX_INITIALIZER};
    while (
        !atomic_compare_exchange_strong(&slots->buckets[key.words[0] % TP_SLOT_BUCKETS], &slot->next, slot)) {
        found = search(slot->next, key);
        if (found) {
            free(slot);
            return found;
        }
    }
    return slot;
}

void tp_slots_free(struct tp_slots *slots, struct tp_code_cache *cache)
{
    for (size_t i = 0; i < TP_SLOT_BUCKETS; i++) {
        for (struct tp_slot *slot = atomic_load(&slots->buckets[i]), *next; slot; slot = next) {
            next = slot->next;
            tp_code_cache_release(cache, slot->code);
            pthread_mutex_destroy(&slot->compiling);
            free(slot);
        }
    }
}

tp_shader_code tp_slot_code(struct tp_slot *slot, struct tp_code *(*compile)(const void *job),
                            const void *job)
{
    if (!slot)
        return NULL;
    if (!atomic_load(&slot->is_filled)) {
        pthread_mutex_lock(&slot->compiling);
        if (!atomic_load(&slot->is_filled))
            slot->code = compile(job);
        atomic_store(&slot->is_filled, true);
        pthread_mutex_unlock(&slot->compiling);
    }
    return slot->code ? tp_code_entry(slot->code) : NULL;
}

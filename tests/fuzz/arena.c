/* Stands in for util/arena.c, with one malloc for each allocation, so that ASan sees where each one ends. */
#include "util/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct tp_arena_block {
    struct tp_arena_block *next;
    alignas(16) uint8_t bytes[];
};

void *tp_arena_allocate(struct tp_arena *arena, size_t size_B)
{
    struct tp_arena_block *block = malloc(sizeof(*block) + size_B);
    arena->failed |= !block;
    if (!block)
        return NULL;
    block->next = arena->used;
    arena->used = block;
    return block->bytes;
}

void *tp_arena_zeroed(struct tp_arena *arena, size_t size_B)
{
    void *memory = tp_arena_allocate(arena, size_B);
    return memory ? memset(memory, 0, size_B) : NULL;
}

void *tp_arena_copy(struct tp_arena *arena, const void *source, size_t size_B)
{
    void *memory = tp_arena_allocate(arena, size_B);
    return memory && size_B > 0 ? memcpy(memory, source, size_B) : memory;
}

void tp_arena_free(struct tp_arena *arena)
{
    while (arena->used) {
        struct tp_arena_block *block = arena->used;
        arena->used = block->next;
        free(block);
    }
    arena->failed = false;
}

void tp_arena_reset(struct tp_arena *arena)
{
    tp_arena_free(arena);
}

#include "gpu/binning/parameter_buffer.h"

#include <stdlib.h>
#include <string.h>

bool tp_parameter_buffer_init(struct tp_parameter_buffer *buffer, uint32_t worker_count)
{
    struct tp_worker_arena *arenas =
        aligned_alloc(_Alignof(struct tp_worker_arena), worker_count * sizeof(*arenas));
    if (!arenas)
        return false;
    memset(arenas, 0, worker_count * sizeof(*arenas));
    *buffer = (struct tp_parameter_buffer){.arenas = arenas, .arena_count = worker_count};
    return true;
}

void tp_parameter_buffer_free(struct tp_parameter_buffer *buffer)
{
    for (uint32_t index = 0; index < buffer->arena_count; index++)
        tp_arena_free(&buffer->arenas[index].arena);
    free(buffer->arenas);
    free(buffer->unsorted_runs);
}

bool tp_parameter_buffer_has_room(const struct tp_parameter_buffer *buffer,
                                  const struct tp_chunk_list *chunks, uint64_t budget_B)
{
    if (!buffer->chunks.first || !chunks->first)
        return true;
    return buffer->chunks.size_B + chunks->size_B <= budget_B && buffer->chunk_count < TP_MAX_CHUNKS;
}

void tp_parameter_buffer_begin(struct tp_parameter_buffer *buffer, uint32_t bin_count)
{
    buffer->bin_count = bin_count;
    buffer->run_ends = TP_ARENA_NEW(&buffer->arenas[0].arena, uint32_t, bin_count);
    buffer->lacks_runs = !buffer->run_ends;
}

static void list_runs(struct tp_parameter_buffer *buffer, const struct tp_chunk *chunk)
{
    if (buffer->lacks_runs)
        return;
    const size_t count = buffer->run_count + chunk->list_count;
    if (count > buffer->run_capacity) {
        struct tp_run *larger =
            count <= UINT32_MAX ? realloc(buffer->unsorted_runs, 2 * count * sizeof(*larger)) : NULL;
        if (!larger) {
            buffer->lacks_runs = true;
            return;
        }
        buffer->unsorted_runs = larger;
        buffer->run_capacity = TP_MIN(2 * count, UINT32_MAX);
    }
    const struct tp_tile_list *lists = tp_chunk_lists(chunk);
    const uint16_t *entries = tp_chunk_entries(chunk);
    for (const struct tp_tile_list *list = lists; list < lists + chunk->list_count; list++) {
        buffer->unsorted_runs[buffer->run_count++] =
            (struct tp_run){chunk, entries + list->first_entry, list->count, list->bin};
        buffer->run_ends[list->bin]++;
    }
}

void tp_parameter_buffer_append(struct tp_parameter_buffer *buffer, const struct tp_chunk_list *chunks)
{
    struct tp_chunk *chunk = chunks->first;
    while (chunk) {
        struct tp_chunk *next = chunk->next;
        tp_chunk_list_append(&buffer->chunks, chunk);
        list_runs(buffer, chunk);
        buffer->chunk_count++;
        chunk = next;
    }
}

/* Leaves the index of each bin's first run in run_ends. */
static void place_runs(struct tp_parameter_buffer *buffer)
{

    uint32_t total = 0;
    for (uint32_t bin = 0; bin < buffer->bin_count; bin++) {
        const uint32_t count = buffer->run_ends[bin];
        buffer->most_runs = TP_MAX(buffer->most_runs, count);
        buffer->run_ends[bin] = total;
        total += count;
    }
}

bool tp_parameter_buffer_index(struct tp_parameter_buffer *buffer)
{
    for (uint32_t index = 0; index < buffer->arena_count; index++) {
        if (buffer->arenas[index].arena.failed)
            return false;
    }

    buffer->runs = tp_arena_allocate(&buffer->arenas[0].arena, buffer->run_count * sizeof(struct tp_run));
    if (!buffer->runs || buffer->lacks_runs)
        return false;
    place_runs(buffer);
    for (size_t index = 0; index < buffer->run_count; index++)
        buffer->runs[buffer->run_ends[buffer->unsorted_runs[index].bin]++] = buffer->unsorted_runs[index];
    return true;
}

void tp_parameter_buffer_reset(struct tp_parameter_buffer *buffer)
{
    for (uint32_t index = 0; index < buffer->arena_count; index++)
        tp_arena_reset(&buffer->arenas[index].arena);
    *buffer = (struct tp_parameter_buffer){
        .arenas = buffer->arenas,
        .arena_count = buffer->arena_count,
        .unsorted_runs = buffer->unsorted_runs,
        .run_capacity = buffer->run_capacity,
    };
}

void tp_chunk_list_move(struct tp_chunk_list *list, struct tp_arena *arena)
{
    struct tp_chunk_list moved = {0};
    for (const struct tp_chunk *chunk = list->first; chunk; chunk = chunk->next) {
        struct tp_chunk *copy = tp_arena_copy(arena, chunk, sizeof(*chunk) + chunk->size_B);
        if (copy)
            tp_chunk_list_append(&moved, copy);
    }
    *list = moved;
}

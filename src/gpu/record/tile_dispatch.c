/* Keeps the accesses of a per-tile dispatch apart from those of the tile's quads, which are still open. */
#include "gpu/record/tile_dispatch.h"

#include "gpu/record/state.h"

#include <string.h>

uint32_t tp_record_add_tile_parts(struct tp_recorder *recorder, uint32_t bin_count)
{
    struct tp_recording_pass *pass = &recorder->pass;
    const uint32_t first = (uint32_t)pass->trace.part_count;
    struct tp_trace_accesses *parts =
        TP_STORE_NEW(&pass->cursor, struct tp_trace_accesses, (size_t)first + bin_count);
    if (parts && pass->parts)
        memcpy(parts, pass->parts, first * sizeof(*parts));
    pass->parts = parts;
    pass->trace.parts = parts;
    pass->trace.part_count = parts ? first + bin_count : 0;
    return first;
}

static void record_access(struct tp_shader_context *context, const struct tp_shader_access *access)
{
    tp_record_access(context->recorder, access, 1);
}

void tp_record_tile_groups(struct tp_worker_recorder *worker, const struct tp_tile_groups *groups,
                           uint32_t part)
{
    const struct tp_access_writer quad_writer = worker->writers[0];
    worker->writers[0] = (struct tp_access_writer){0};
    groups->context->record = record_access;
    groups->context->recorder = worker;
    groups->run(groups);

    const struct tp_list *accesses = &worker->writers[0].items;
    const struct tp_recording_pass *pass = &worker->recorder->pass;
    if (part < pass->trace.part_count)
        pass->parts[part] = (struct tp_trace_accesses){accesses->items, accesses->count};
    worker->writers[0] = quad_writer;
}

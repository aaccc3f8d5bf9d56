/*
 * Phase 1 over all workers. The parameter buffer takes slices in drawing order until the next would pass its
 * budget, so where a partial render falls depends on the draws alone.
 */
#include "gpu/draw_code.h"
#include "gpu/geometry/feedback.h"
#include "gpu/record/hooks.h"

struct window {
    struct tp_renderer *renderer;
    struct tp_render *render;
    uint32_t slice_count;
    uint64_t room_B;
    atomic_uint next_slice;
    atomic_uint_least64_t written_B;
};

/* Once the room is used up no slice is begun, so the budget is passed by at most one slice for each worker.
 */
static void work_on_slices(void *context, uint32_t item, uint32_t worker_index)
{
    struct window *window = context;
    struct tp_geometry_worker *worker = &window->renderer->workers[worker_index].geometry;
    worker->binner.grid = &window->render->grid;
    worker->binner.arena = &window->render->buffer->arenas[worker_index];
    while (atomic_load_explicit(&window->written_B, memory_order_relaxed) <= window->room_B) {
        const uint32_t index = atomic_fetch_add_explicit(&window->next_slice, 1, memory_order_relaxed);
        if (index >= window->slice_count)
            return;
        struct tp_slice *slice = &window->renderer->slices[index];
        tp_process_slice(worker, slice);
        if (worker->context.base.recorder)
            tp_record_slice(worker, slice);
        atomic_fetch_add_explicit(&window->written_B, slice->chunks.size_B + slice->captured_B,
                                  memory_order_relaxed);
    }
}

/* How many workers slices [first, end) can keep busy for longer than it takes to wake them. */
static uint32_t useful_workers(const struct tp_renderer *renderer, uint32_t first, uint32_t end)
{
    enum {
        PRIMITIVES_PER_WORKER = 512,
        SLICE_COST_PRIMITIVES = 16
    };
    uint32_t work = 0;
    for (const struct tp_slice *slice = renderer->slices + first; slice < renderer->slices + end; slice++) {
        const bool is_tessellated = slice->draw->stage_code[TP_STAGE_TESSELLATION_CONTROL] != NULL;
        work += is_tessellated ? PRIMITIVES_PER_WORKER
                               : SLICE_COST_PRIMITIVES + slice->primitive_count * slice->instance_count;
    }
    return TP_MIN(TP_MIN(1 + work / PRIMITIVES_PER_WORKER, end - first), renderer->worker_count);
}

/* Slices that are done cannot be run again, since they may have side effects, so their chunks are kept. */
static void empty_buffer(struct tp_gpu *gpu, struct tp_render *render, uint32_t first_kept, uint32_t end)
{
    struct tp_renderer *renderer = gpu->renderer;
    for (uint32_t index = first_kept; index < end; index++)
        tp_chunk_list_move(&renderer->slices[index].chunks, &renderer->carry);
    tp_render_partially(gpu, render, renderer->slices[first_kept].draw->sequence);
    for (uint32_t index = first_kept; index < end; index++)
        tp_chunk_list_move(&renderer->slices[index].chunks, &render->buffer->arenas[0]);
    if (renderer->carry.failed)
        tp_break_render(gpu, render);
    tp_arena_reset(&renderer->carry);
}

static void write_feedback(struct tp_gpu *gpu, struct tp_render *render, uint32_t first, uint32_t end)
{
    struct tp_renderer *renderer = gpu->renderer;
    for (uint32_t index = first; index < end; index++)
        tp_write_feedback(&renderer->slices[index]);
    for (uint32_t index = 0; index < renderer->worker_count; index++) {
        struct tp_arena *arena = &renderer->workers[index].geometry.feedback_arena;
        if (arena->failed)
            tp_break_render(gpu, render);
        tp_arena_reset(arena);
    }
}

static void run_window(struct tp_gpu *gpu, struct tp_render *render, uint32_t slice_count)
{
    struct tp_renderer *renderer = gpu->renderer;
    const uint64_t budget_B = gpu->settings.parameter_buffer_B;
    for (uint32_t first = 0; first < slice_count && !render->is_broken;) {
        struct window window = {
            .renderer = renderer,
            .render = render,
            .slice_count = slice_count,
            .room_B = budget_B - TP_MIN(render->buffer->chunks.size_B, budget_B),
            .next_slice = first,
        };
        tp_pool_run(gpu->pool, work_on_slices, &window, useful_workers(renderer, first, slice_count));

        const uint32_t end = TP_MIN(window.next_slice, slice_count);
        write_feedback(gpu, render, first, end);
        for (; first < end; first++) {
            if (!tp_parameter_buffer_has_room(render->buffer, &renderer->slices[first].chunks, budget_B))
                empty_buffer(gpu, render, first, end);
            tp_parameter_buffer_append(render->buffer, &renderer->slices[first].chunks);
            if (gpu->recorder)
                tp_record_binned(gpu->recorder, &renderer->slices[first]);
        }
    }
}

void tp_run_binning(struct tp_gpu *gpu, struct tp_render *render)
{
    struct tp_renderer *renderer = gpu->renderer;
    if (!tp_find_awaited_code(gpu, render))
        tp_break_render(gpu, render);
    const struct tp_prepared_draw *previous = NULL;
    for (struct tp_prepared_draw *draw = render->first_draw; draw; previous = draw, draw = draw->next) {
        if (previous && draw->kept_fragment_code) {
            draw->direct_code = previous->direct_code;
            draw->whole_block_count = previous->whole_block_count;
        } else if (draw->fragment_code)
            tp_choose_direct_code(&renderer->direct_table, &gpu->settings, draw);
    }

    struct tp_slicer slicer = {.draw = render->first_draw};
    render->first_draw = NULL;
    for (uint32_t index = 0; slicer.draw && index < renderer->worker_count; index++) {
        if (!tp_binner_reserve(&renderer->workers[index].geometry.binner, TP_MAX(render->grid.bin_count, 1)))
            tp_break_render(gpu, render);
    }

    while (slicer.draw && !render->is_broken) {
        uint32_t count = 0;
        while (count < TP_SLICE_WINDOW && tp_next_slice(&slicer, &renderer->slices[count]))
            count++;
        run_window(gpu, render, count);
    }
}

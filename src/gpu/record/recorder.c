/* The recorder's life, and the beginning and end of every kind of pass. */
#include "gpu/engine.h"
#include "gpu/record/hooks.h"
#include "gpu/record/state.h"

#include <stdlib.h>

struct tp_recorder *tp_recorder_create(uint32_t thread_count, const struct tp_trace_sink *sink)
{
    struct tp_recorder *recorder = calloc(1, sizeof(*recorder));
    struct tp_worker_recorder *workers =
        aligned_alloc(_Alignof(struct tp_worker_recorder), thread_count * sizeof(*workers));
    if (!recorder || !workers) {
        free(recorder);
        free(workers);
        return NULL;
    }
    recorder->sink = *sink;
    recorder->worker_count = thread_count;
    recorder->workers = workers;
    pthread_mutex_init(&recorder->lock, NULL);
    tp_store_init(&recorder->store);
    return recorder;
}

void tp_recorder_destroy(struct tp_recorder *recorder)
{
    if (!recorder)
        return;
    tp_store_free(&recorder->store);
    pthread_mutex_destroy(&recorder->lock);
    free(recorder->addresses);
    free(recorder->workers);
    free(recorder);
}

void tp_gpu_attach_recorder(struct tp_gpu *gpu, struct tp_recorder *recorder)
{
    gpu->recorder = recorder;
}

uint64_t tp_gpu_drawn_count(const struct tp_gpu *gpu)
{
    return gpu->drawn_count;
}

void tp_record_drain(struct tp_recorder *recorder)
{
    recorder->is_drained = true;
}

bool tp_layout_keeps_signatures(VkImageLayout layout)
{
    return layout == VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL ||
           layout == VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL ||
           layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL ||
           layout == VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL || layout == VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL ||
           layout == VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
}

void tp_record_layout_change(struct tp_gpu *gpu, const struct tp_image *image, VkImageLayout from,
                             VkImageLayout to)
{
    const struct tp_recorder *recorder = gpu->recorder;
    if (recorder && from != to && !(tp_layout_keeps_signatures(from) && tp_layout_keeps_signatures(to)))
        recorder->sink.lose_signatures(recorder->sink.context, image->resource.id);
}

void tp_recorder_begin(struct tp_recorder *recorder, enum tp_trace_kind kind)
{
    const struct tp_store_cursor cursor = {.store = &recorder->store};
    tp_store_reset(&recorder->store);
    recorder->pass =
        (struct tp_recording_pass){.cursor = cursor, .resource_cursor = cursor, .trace.kind = kind};
    for (uint32_t worker = 0; worker < recorder->worker_count; worker++)
        recorder->workers[worker] = (struct tp_worker_recorder){.recorder = recorder, .cursor = cursor};
}

void tp_recorder_end(struct tp_gpu *gpu, const struct tp_surface *picture)
{
    struct tp_recorder *recorder = gpu->recorder;
    struct tp_recording_pass *pass = &recorder->pass;
    pass->trace.resources = pass->resources.items;
    pass->trace.resource_count = (uint32_t)pass->resources.count;
    pass->trace.shaders = pass->shaders.items;
    pass->trace.shader_count = (uint32_t)pass->shaders.count;
    const struct tp_recorded_pass recorded = {
        .trace = recorder->store.failed ? NULL : &pass->trace,
        .store = &recorder->store,
        .pool = gpu->pool,
        .picture = picture,
    };
    if (!gpu->failed)
        recorder->sink.take_pass(recorder->sink.context, &recorded);
}

uint32_t tp_recorder_add_shader(struct tp_recorder *recorder, const struct tp_shader *shader)
{
    struct tp_recording_pass *pass = &recorder->pass;
    const struct tp_shader *const *owners = (const struct tp_shader *const *)pass->shader_owners.items;
    for (size_t index = pass->shader_owners.count; index-- > 0;) {
        if (owners[index] == shader)
            return (uint32_t)index;
    }
    const struct tp_shader **owner =
        TP_LIST_ADD(&pass->shader_owners, &pass->cursor, const struct tp_shader *);
    struct tp_trace_shader *added = TP_LIST_ADD(&pass->shaders, &pass->cursor, struct tp_trace_shader);
    if (owner)
        *owner = shader;
    if (!owner || !added)
        return 0;
    const struct tp_shader_statistics statistics = tp_shader_statistics(shader);
    *added = (struct tp_trace_shader){statistics.hash, statistics.arithmetic, statistics.live_registers};
    return (uint32_t)pass->shaders.count - 1;
}

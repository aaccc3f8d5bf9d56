/* How primitives pass from one shader stage to the next, and from the last to feedback and the rasterizer. */
#include "gpu/geometry/feedback.h"
#include "gpu/geometry/worker.h"

void tp_stage_begin(const struct tp_geometry_worker *worker, struct tp_stage_context *context,
                    struct tp_stage_output *output, enum tp_stage stage)
{
    context->base = worker->context.base;
    context->view = worker->slice->view;
    output->count = 0;
    output->store = (struct tp_vertex_store){
        .words = output->words,
        .row_count = tp_output_row_count(tp_shader_info(worker->state->shaders[stage]),
                                         &worker->geometry->outputs[stage]),
    };
}

void tp_stage_take_primitive(struct tp_stage_context *context, uint32_t lane,
                             const struct tp_primitive_list *list, uint32_t index)
{
    context->inputs = list->store.words;
    context->primitive_ids[lane] = tp_primitive_id(list, index);
    for (uint32_t vertex = 0; vertex < list->corner_count; vertex++) {
        const union tp_word *first =
            tp_vertex_word(&list->store, list->slots[index * list->corner_count + vertex], 0);
        context->input_offsets_B[vertex][lane] =
            (uint32_t)((size_t)(first - list->store.words) * sizeof(*first));
    }
}

bool tp_stage_output_is_full(const struct tp_stage_output *output, const struct tp_geometry_state *geometry)
{
    return output->count == TP_MAX_SLICE_PRIMITIVES ||
           output->store.count + output->corner_count > tp_slice_vertex_limit(geometry);
}

struct tp_primitive_list tp_stage_output_take(struct tp_stage_output *output)
{
    const struct tp_primitive_list list = {
        .store = output->store,
        .slots = output->slots,
        .corner_count = output->corner_count,
        .count = output->count,
        .ids = output->ids,
    };
    output->count = 0;
    output->store.count = 0;
    return list;
}

void tp_finish_primitives(struct tp_geometry_worker *worker, const struct tp_primitive_list *list,
                          uint32_t stream)
{
    const struct tp_draw *draw = &worker->slice->draw->draw;
    if (list->count == 0)
        return;
    if (draw->statistics)
        draw->statistics->primitives_generated[stream] += list->count;
    if (draw->feedback)
        tp_capture_feedback(worker, list, stream);
    if (!worker->state->raster.discard && stream == worker->state->raster.stream)
        tp_submit_primitives(worker, list);
}

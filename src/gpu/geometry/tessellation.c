/* Runs the control shader on each patch, tessellates it, and evaluates the points of several patches at once.
 */
#include "gpu/geometry/worker.h"

#include <string.h>

#define NO_SLOT UINT16_MAX

static size_t patch_record_words(const struct tp_geometry_state *geometry)
{
    return TP_ROW_VARYINGS + (size_t)geometry->outputs[TP_STAGE_TESSELLATION_CONTROL].varyings.count;
}

static union tp_word *patch_record(struct tp_geometry_worker *worker, size_t patch, size_t record)
{
    return &worker->tessellation
                .patches[(patch * TP_PATCH_RECORDS + record) * patch_record_words(worker->geometry)];
}

static void run_control_shader(struct tp_geometry_worker *worker, const struct tp_primitive_list *patches)
{
    struct tp_stage_context *context = &worker->tessellation.context;
    const size_t record_B = patch_record_words(worker->geometry) * sizeof(union tp_word);
    const uint32_t output_count = worker->geometry->outputs[TP_STAGE_TESSELLATION_CONTROL].patch_vertex_count;
    context->patch_vertices = tp_assembled_vertex_count(worker->state);
    for (uint32_t patch = 0; patch < patches->count; patch++) {
        tp_stage_take_primitive(context, 0, patches, patch);
        context->outputs = patch_record(worker, patch, 0);
        /* What the shader leaves unwritten must not depend on what this worker did before. */
        memset(context->outputs, 0, output_count * record_B);
        memset(patch_record(worker, patch, TP_MAX_PATCH_VERTICES), 0, record_B);
        tp_run_code(worker->slice->draw->stage_code[TP_STAGE_TESSELLATION_CONTROL], &context->base);
    }
    context->patch_vertices = output_count;
    context->inputs = worker->tessellation.patches;
}

/* Evaluates the points so far, and hands on their primitives. */
static void flush(struct tp_geometry_worker *worker, const struct tp_primitive_list *patches)
{
    struct tp_tessellation_scratch *scratch = &worker->tessellation;
    struct tp_stage_context *context = &scratch->context;
    const struct tp_vertex_store *store = &scratch->output.store;
    const size_t patch_B = TP_PATCH_RECORDS * patch_record_words(worker->geometry) * sizeof(union tp_word);
    for (uint32_t first = 0; first < store->count; first += TP_LANES) {
        const uint32_t count = TP_MIN(store->count - first, TP_LANES);
        for (uint32_t lane = 0; lane < count; lane++) {
            const uint32_t patch = scratch->patch_of_slot[first + lane];
            context->coordinates[0][lane] = scratch->coordinates[first + lane][0];
            context->coordinates[1][lane] = scratch->coordinates[first + lane][1];
            context->input_offsets_B[0][lane] = (uint32_t)(patch * patch_B);
            context->primitive_ids[lane] = tp_primitive_id(patches, patch);
        }
        context->lanes = (1U << count) - 1;
        context->outputs = tp_vertex_word(store, first, 0);
        tp_run_code(worker->slice->draw->stage_code[TP_STAGE_TESSELLATION_EVALUATION], &context->base);
    }
    if (worker->slice->draw->draw.statistics)
        worker->slice->draw->draw.statistics->evaluation_invocations += store->count;

    const struct tp_primitive_list list = tp_stage_output_take(&scratch->output);
    if (worker->state->shaders[TP_STAGE_GEOMETRY])
        tp_run_geometry_shader(worker, &list);
    else
        tp_finish_primitives(worker, &list, 0);
}

static void add_mesh(struct tp_geometry_worker *worker, const struct tp_primitive_list *patches,
                     uint32_t patch)
{
    struct tp_tessellation_scratch *scratch = &worker->tessellation;
    struct tp_stage_output *output = &scratch->output;
    const struct tp_domain_mesh *mesh = &scratch->mesh;
    memset(scratch->slot_of_point, 0xff, mesh->point_count * sizeof(scratch->slot_of_point[0]));
    for (uint32_t first = 0; first < mesh->corner_count; first += output->corner_count) {
        if (tp_stage_output_is_full(output, worker->geometry)) {
            flush(worker, patches);
            memset(scratch->slot_of_point, 0xff, mesh->point_count * sizeof(scratch->slot_of_point[0]));
        }
        for (uint32_t corner = 0; corner < output->corner_count; corner++) {
            const uint16_t point = mesh->corners[first + corner];
            if (scratch->slot_of_point[point] == NO_SLOT) {
                const uint32_t slot = output->store.count++;
                scratch->slot_of_point[point] = (uint16_t)slot;
                scratch->patch_of_slot[slot] = (uint8_t)patch;
                memcpy(scratch->coordinates[slot], mesh->points[point], sizeof(mesh->points[point]));
            }
            output->slots[output->count * output->corner_count + corner] = scratch->slot_of_point[point];
        }
        output->ids[output->count++] = tp_primitive_id(patches, patch);
    }
}

void tp_run_tessellation(struct tp_geometry_worker *worker, const struct tp_primitive_list *patches)
{
    struct tp_tessellation_scratch *scratch = &worker->tessellation;
    const struct tp_tessellation_mode *mode = &worker->geometry->tessellation;
    tp_stage_begin(worker, &scratch->context, &scratch->output, TP_STAGE_TESSELLATION_EVALUATION);
    scratch->output.corner_count = tp_tessellated_corner_count(mode);
    run_control_shader(worker, patches);
    if (worker->slice->draw->draw.statistics)
        worker->slice->draw->draw.statistics->control_patches += patches->count;

    for (uint32_t patch = 0; patch < patches->count; patch++) {
        struct tp_tessellation_levels levels;
        memcpy(&levels, patch_record(worker, patch, TP_MAX_PATCH_VERTICES), sizeof(levels));
        tp_tessellate(mode, &levels, &scratch->mesh);
        add_mesh(worker, patches, patch);
    }
    flush(worker, patches);
}

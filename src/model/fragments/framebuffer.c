/* Attachments that are not in tile memory: each test, blend and write of a quad goes to the cache or to DRAM.
 */
#include "model/fragments/draw_class.h"
#include "model/fragments/shading.h"
#include "model/memory/memory.h"

#define MAX_RUN_QUADS (TP_CELL_QUADS * TP_CELL_QUADS)

/* The samples of each quad of a run that one step of the pipeline touches. */
struct step {
    bool reads;
    bool writes;
    const uint32_t *samples;
};

/* Two quads side by side mostly share a line, so asking for each would only slow the replay. */
static void touch_slice(struct tp_replay *replay, const struct tp_trace_run *run,
                        struct tp_trace_access access, const uint32_t *samples, uint32_t sample)
{
    const struct tp_placement *placement = &replay->placements[access.resource];
    const enum tp_traffic traffic = tp_attachment_traffic(&replay->pass->resources[access.resource]);
    uint32_t last_line = UINT32_MAX;
    for (uint32_t index = 0; index < run->quad_count; index++) {
        const uint32_t pixels = (samples[index] >> (4 * sample)) & 15;
        if (pixels == 0)
            continue;
        access.x =
            (uint16_t)(run->cell_column * TP_CELL_PX + run->quads[index].column * 2 + ((pixels & 5) == 0));
        access.y = (uint16_t)(run->cell_row * TP_CELL_PX + run->quads[index].row * 2 + ((pixels & 3) == 0));
        access.width = (pixels & 5) != 0 && (pixels & 10) != 0 ? 2 : 1;
        access.height = (pixels & 3) != 0 && (pixels & 12) != 0 ? 2 : 1;
        const uint32_t line = (uint32_t)(access.y >> placement->line_height_shift) << 16 |
                              access.x >> placement->line_width_shift;
        if (line == last_line && placement->line_height_shift > 0) {
            replay->cost.cache_requests++;
            replay->cost.cache_hits++;
        } else {
            tp_memory_access(replay, &access, traffic);
        }
        last_line = line;
    }
}

static void touch(const struct tp_shading *shading, const struct tp_trace_run *run, uint16_t attachment,
                  struct step step)
{
    if (attachment == TP_TRACE_NONE || !(step.reads || step.writes))
        return;
    const uint16_t home = shading->plan->uses[attachment].home;
    if (!shading->plan->uses[home].is_in_memory)
        return;
    struct tp_replay *replay = shading->replay;
    const struct tp_trace_attachment *view = &replay->pass->render.attachments[home];
    const struct tp_trace_resource *resource = &replay->pass->resources[view->resource];
    const uint32_t first_slice = (view->first_layer + run->layer) * resource->sample_count;
    if (replay->cache) {
        for (uint32_t sample = 0; sample < resource->sample_count && first_slice < resource->slice_count;
             sample++) {
            const struct tp_trace_access access = {
                .resource = view->resource,
                .reads = step.reads,
                .writes = step.writes,
                .slice = first_slice + sample,
            };
            touch_slice(replay, run, access, step.samples, sample);
        }
        return;
    }
    uint64_t size_B = 0;
    for (uint32_t index = 0; index < run->quad_count; index++)
        size_B += (uint64_t)tp_count_bits(step.samples[index]) *
                  tp_attachment_resource(replay, attachment)->texel_B;
    replay->cost.read_B[tp_attachment_traffic(resource)] += step.reads ? size_B : 0;
    replay->cost.written_B[tp_attachment_traffic(resource)] += step.writes ? size_B : 0;
}

void tp_draw_run_to_memory(struct tp_shading *shading, const struct tp_trace_run *run)
{
    const struct tp_trace_state *state = tp_run_state(&shading->replay->pass->render, run);
    const uint64_t rejected = tp_coarse_depth_test(&shading->hierarchical_depth, run, state);
    tp_coarse_depth_add(&shading->hierarchical_depth, run, state);

    uint32_t tested[MAX_RUN_QUADS];
    uint32_t shaded[MAX_RUN_QUADS];
    uint32_t written[MAX_RUN_QUADS];
    for (uint32_t index = 0; index < run->quad_count; index++) {
        const struct tp_trace_quad *quad = &run->quads[index];
        const bool is_removed =
            state->has_fragment_shader && shading->fragments[run->first_quad + index] == 0;
        tested[index] = ((rejected >> index) & 1) != 0 && quad->passed == 0 ? 0 : quad->covered;
        shaded[index] = is_removed ? 0 : tp_early_samples(state, quad);
        written[index] = is_removed ? 0 : quad->written;
    }

    touch(shading, run, state->stencil,
          (struct step){state->tests_stencil || state->writes_stencil, false, tested});
    touch(shading, run, state->depth, (struct step){state->depth_compare != TP_TRACE_NO_TEST, false, tested});
    touch(shading, run, state->stencil,
          (struct step){false, state->writes_stencil, state->writes_stencil_on_fail ? tested : written});
    touch(shading, run, state->depth, (struct step){false, state->writes_depth, written});
    for (uint32_t input = 0; input < state->input_count; input++)
        touch(shading, run, state->inputs[input], (struct step){true, false, shaded});
    for (const struct tp_trace_target *target = state->targets; target < state->targets + state->target_count;
         target++)
        touch(shading, run, target->attachment, (struct step){target->reads, target->writes, written});
}

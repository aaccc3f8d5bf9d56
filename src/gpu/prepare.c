/* Works out what a draw's state implies and finds its machine code, reusing the previous draw's where it can.
 */
#include "gpu/render.h"

static void note_writes(struct tp_render *render, const struct tp_subpass *subpass,
                        const struct tp_fragment_state *fragment)
{
    const struct tp_sample_tests *tests =
        fragment->key.tests_late ? &fragment->late_tests : &fragment->early_tests;
    if (tests->state.depth_write)
        tp_note_write(render, subpass->depth);
    if (tests->stencil_write)
        tp_note_write(render, subpass->stencil);
    for (uint32_t location = 0; location < TP_MAX_COLOR_TARGETS; location++) {
        if (fragment->key.output.targets[location].format != VK_FORMAT_UNDEFINED)
            tp_note_write(render, subpass->colors[location]);
    }
}

static const struct tp_prepared_state *prepare_state(struct tp_render *render, const struct tp_draw *draw)
{
    const struct tp_draw_state *state = draw->state;
    const struct tp_attachment *attachments = render->description.attachments;
    struct tp_prepared_state *prepared = tp_arena_allocate(&render->arena, sizeof(*prepared));
    if (!prepared)
        return NULL;

    const uint32_t corner_count = tp_rasterized_corner_count(state);
    const struct tp_fragment_inputs fragment_inputs = {
        .state = state,
        .attachments = attachments,
        .layout = &render->layout,
        .is_counted = draw->statistics != NULL,
        .draws_lines =
            corner_count == 2 || (corner_count == 3 && state->raster.polygon_mode == VK_POLYGON_MODE_LINE),
    };
    tp_fragment_state_init(&prepared->fragment, &fragment_inputs);
    note_writes(render, state->subpass, &prepared->fragment);

    const struct tp_geometry_inputs geometry_inputs = {
        .state = state,
        .fragment = prepared->fragment.shader,
        .depth_format = state->subpass->depth != TP_NO_ATTACHMENT
                            ? attachments[state->subpass->depth].surface.format
                            : NULL,
        .area_px = render->grid.area_px,
        .feeds_back = draw->feedback != NULL,
    };
    return tp_geometry_state_init(&prepared->geometry, &geometry_inputs, &render->arena) ? prepared : NULL;
}

/* Whether the code that one stage had for the previous draw is right for this one too. */
static bool keeps_code(const struct tp_prepared_draw *previous, const struct tp_prepared_draw *draw,
                       enum tp_stage stage)
{
    if (!previous || previous->prepared != draw->prepared)
        return false;
    return previous->draw.bindings == draw->draw.bindings ||
           tp_shader_specializes_alike(draw->draw.state->shaders[stage], previous->draw.bindings,
                                       draw->draw.bindings);
}

static bool find_vertex_code(const struct tp_prepared_draw *previous, struct tp_prepared_draw *draw)
{
    const struct tp_vertex_plan plan = tp_vertex_plan(&draw->draw, &draw->prepared->geometry);
    if (keeps_code(previous, draw, TP_STAGE_VERTEX) && previous->vertex_code.plan.splits == plan.splits &&
        previous->vertex_code.plan.mixes_instances == plan.mixes_instances) {
        draw->vertex_code = previous->vertex_code;
        return true;
    }
    draw->vertex_code.plan = plan;
    return tp_find_vertex_code(&draw->vertex_code, &draw->draw, &draw->prepared->geometry, TP_RECORDING_OFF);
}

static bool find_later_code(const struct tp_prepared_draw *previous, struct tp_prepared_draw *draw)
{
    for (enum tp_stage stage = TP_STAGE_TESSELLATION_CONTROL; stage < TP_STAGE_FRAGMENT; stage++) {
        if (!draw->draw.state->shaders[stage])
            continue;
        if (keeps_code(previous, draw, stage))
            draw->stage_code[stage] = previous->stage_code[stage];
        else
            draw->stage_code[stage] =
                tp_find_stage_code(&draw->draw, &draw->prepared->geometry, stage, TP_RECORDING_OFF);
        if (!draw->stage_code[stage])
            return false;
    }
    return true;
}

static bool find_fragment_code(const struct tp_prepared_draw *previous, struct tp_prepared_draw *draw)
{
    if (draw->prepared->fragment.path == TP_PATH_UNSHADED)
        return true;
    if (keeps_code(previous, draw, TP_STAGE_FRAGMENT))
        draw->fragment_code = previous->fragment_code;
    else
        draw->fragment_code =
            tp_find_fragment_code(&draw->draw, &draw->prepared->fragment.key, TP_RECORDING_OFF);
    return draw->fragment_code != NULL;
}

bool tp_prepare_draw(struct tp_render *render, struct tp_prepared_draw *draw)
{
    const struct tp_prepared_draw *previous = render->last_draw;
    const bool has_same_state = previous && previous->draw.state == draw->draw.state &&
                                !previous->draw.statistics == !draw->draw.statistics &&
                                !previous->draw.feedback == !draw->draw.feedback;
    draw->prepared = has_same_state ? previous->prepared : prepare_state(render, &draw->draw);
    return draw->prepared && find_vertex_code(previous, draw) && find_later_code(previous, draw) &&
           find_fragment_code(previous, draw);
}

/* Transaction elimination: a tile is not written when its signature matches what the image already holds. */
#include "model/tiles/elimination.h"

#include "model/heat.h"
#include "model/memory/memory.h"

bool tp_keeps_signatures(const struct tp_profile *profile, const struct tp_trace_resource *resource)
{
    return tp_profile_bins(profile) && profile->transaction_elimination && tp_is_color(resource) &&
           (resource->flags & (TP_RESOURCE_ATTACHMENT | TP_RESOURCE_TRANSIENT | TP_RESOURCE_MIPMAPPED)) ==
               TP_RESOURCE_ATTACHMENT &&
           resource->sample_count == 1;
}

bool tp_eliminates(const struct tp_replay *replay, const struct tp_plan *plan, uint32_t attachment)
{
    if (!tp_keeps_signatures(replay->profile, tp_attachment_resource(replay, attachment)) ||
        !replay->pass->render.attachments[attachment].store || plan->tile.width_px < TP_CELL_PX ||
        plan->tile.height_px < TP_CELL_PX)
        return false;
    /* The trace knows only the pass's final contents, so only a sole store can be compared. */
    const struct tp_use *own = &plan->uses[attachment];
    if (own->first_command < plan->first_command ||
        (own->last_command >= plan->end_command && plan->end_command > 0))
        return false;
    uint32_t color_count = 0;
    for (uint32_t other = 0; other < replay->pass->render.attachment_count; other++)
        color_count += plan->uses[other].is_resident && tp_is_color(tp_attachment_resource(replay, other));
    return color_count <= 1 || replay->profile->eliminates_with_many_targets;
}

static void store_cell(struct tp_replay *replay, const struct tp_trace_access *box, struct tp_cell cell)
{
    struct tp_cost *cost = &replay->cost;
    cost->read_B[TP_TRAFFIC_BUFFER] += replay->profile->signature_B;
    const uint32_t flags = replay->pass->resources[box->resource].flags;
    if (tp_contents_unchanged(replay->contents[box->resource], cell,
                              (flags & TP_RESOURCE_KEEPS_SIGNATURES) != 0)) {
        cost->tiles_skipped++;
        tp_heat_add(replay, TP_MAP_SKIPPED, cell.column, cell.row, 1);
        return;
    }
    struct tp_trace_access part = *box;
    part.x = (uint16_t)TP_MAX(box->x, cell.column * TP_CELL_PX);
    part.y = (uint16_t)TP_MAX(box->y, cell.row * TP_CELL_PX);
    part.width = (uint16_t)(TP_MIN((uint32_t)box->x + box->width, (cell.column + 1) * TP_CELL_PX) - part.x);
    part.height = (uint16_t)(TP_MIN((uint32_t)box->y + box->height, (cell.row + 1) * TP_CELL_PX) - part.y);
    tp_heat_add_store(replay, &part);
    cost->written_B[TP_TRAFFIC_COLOR] += tp_memory_stream_B(replay, &part, TP_CONTENTS_NOW);
    cost->written_B[TP_TRAFFIC_BUFFER] += replay->profile->signature_B;
}

void tp_store_changed_cells(struct tp_replay *replay, const struct tp_trace_access *box)
{
    struct tp_cell cell = {.slice = box->slice};
    for (cell.row = box->y / TP_CELL_PX; cell.row * TP_CELL_PX < (uint32_t)box->y + box->height; cell.row++) {
        for (cell.column = box->x / TP_CELL_PX; cell.column * TP_CELL_PX < (uint32_t)box->x + box->width;
             cell.column++)
            store_cell(replay, box, cell);
    }
}

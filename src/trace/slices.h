/* Visits the slices of an image that an attachment covers: each sample of each layer in use. */
#pragma once

#include "trace/trace.h"

struct tp_slices {
    uint32_t slice; /* The current one, after tp_slices_next. */
    uint32_t first_slice;
    uint32_t sample_count;
    uint32_t view_mask; /* The layers to visit, when not 0. */
    uint32_t next;      /* From first_slice, like the end. */
    uint32_t end;
};

static inline struct tp_slices tp_slices_of(const struct tp_trace_pass *pass,
                                            const struct tp_trace_attachment *attachment)
{
    const struct tp_trace_resource *resource = &pass->resources[attachment->resource];
    const uint32_t first_slice = attachment->first_layer * resource->sample_count;
    return (struct tp_slices){
        .first_slice = first_slice,
        .sample_count = resource->sample_count,
        .view_mask = attachment->view_mask,
        .end = TP_MIN(pass->render.layer_count * resource->sample_count, resource->slice_count - first_slice),
    };
}

static inline bool tp_slices_next(struct tp_slices *slices)
{
    while (slices->next < slices->end) {
        const uint32_t layer = slices->next / slices->sample_count;
        slices->slice = slices->first_slice + slices->next++;
        if (slices->view_mask == 0 || (layer < 32 && ((slices->view_mask >> layer) & 1) != 0))
            return true;
    }
    return false;
}

/* Phase 1 of a binned pass, under each scheme for keeping geometry until its tiles are drawn. */
#pragma once

#include "model/geometry/vertices.h"
#include "model/tiles/plan.h"

struct tp_stored_triangle;

struct tp_binning {
    struct tp_replay *replay;
    const struct tp_plan *plan;
    struct tp_vertex_cache *vertices;
    uint32_t first_triangle;
    /* Of struct tp_partial_render, in order. */
    struct tp_list partial_renders;
    struct tp_stored_triangle *stored; /* By triangle, from the first, for the schemes that store vertices. */
    bool has_streams;                  /* Of visibility. */
};

/* The parameter buffer was full before this triangle. */
struct tp_partial_render {
    uint32_t triangle;
    uint32_t command;
};

struct tp_geometry_mechanism {
    /* Accounts for phase 1. */
    void (*bin)(struct tp_binning *binning);
    /* Accounts for a tile coming to one of its triangles, and shading so many quads of it. */
    void (*visit)(struct tp_binning *binning, const struct tp_trace_triangle *triangle,
                  uint32_t shaded_quads);
};

extern const struct tp_geometry_mechanism tp_engine_chunks;
extern const struct tp_geometry_mechanism tp_stored_vertices;
extern const struct tp_geometry_mechanism tp_visibility_stream;

static inline void tp_add_partial_render(struct tp_binning *binning, uint32_t triangle, uint32_t command)
{
    struct tp_partial_render *added =
        TP_LIST_ADD(&binning->partial_renders, &binning->replay->scratch, struct tp_partial_render);
    if (added)
        *added = (struct tp_partial_render){triangle, command};
}

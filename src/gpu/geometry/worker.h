/* One worker's share of phase 1: its scratch, and the steps that take a slice to the parameter buffer. */
#pragma once

#include "gpu/binning/binner.h"
#include "gpu/geometry/slice.h"
#include "gpu/geometry/vertex_shader.h"

struct tp_kernels;

/* Vector code runs past the last element. */
#define TP_SLICE_CAPACITY (TP_MAX_SLICE_VERTICES + TP_LANES)
#define TP_VERTEX_TABLE_SIZE 2048

/* Which planes a vertex is outside of. */
enum tp_outcode {
    TP_OUTSIDE_LEFT = 1 << 0,
    TP_OUTSIDE_RIGHT = 1 << 1,
    TP_OUTSIDE_TOP = 1 << 2,
    TP_OUTSIDE_BOTTOM = 1 << 3,
    TP_OUTSIDE_NEAR = 1 << 4,
    TP_OUTSIDE_FAR = 1 << 5,
    TP_OUTSIDE_EYE = 1 << 6,
    TP_OUTSIDE_GUARD_BAND = 1 << 7, /* Not one plane, so three of them do not reject a triangle. */
    TP_OUTSIDE_CLIP_DISTANCE = 1 << 8,
    TP_OUTSIDE_CULL_DISTANCE = 1 << 16,

    TP_OUTCODES_THAT_CLIP = TP_OUTSIDE_CULL_DISTANCE - TP_OUTSIDE_NEAR,
};

/* Vertices nearer to the plane of the eye than this are clipped, so that 1/w stays finite. */
#define TP_SMALLEST_W 0x1p-100F

/* A triangle that culling has kept. */
struct tp_survivor {
    uint16_t primitive;
    bool is_clockwise;
    bool needs_clipping; /* Then its winding and box are not known yet. */
    struct tp_box box_px;
};

/* Primitives whose vertices are in the worker's store. */
struct tp_primitive_list {
    const uint16_t *slots; /* For each, as many as it has corners. */
    uint32_t count;
    uint32_t first_id;
    uint32_t id_period; /* Ids start again after so many, with each instance. */
};

struct tp_geometry_worker {
    const struct tp_kernels *kernels;
    const struct tp_slice *slice;
    const struct tp_draw_state *state;
    const struct tp_geometry_state *geometry;
    struct tp_vertex_context context;

    struct tp_vertex_store store;
    /* Where a slot's varyings are: at varying_store[numbers[slot]]. That is its number in the chunk, too. */
    struct tp_vertex_store varying_store;
    uint32_t all_outcodes; /* Of the store's vertices, or-ed together. */

    _Alignas(64) uint32_t assembled[TP_SLICE_CAPACITY]; /* The vertex index of each corner. */
    _Alignas(64) uint16_t slots[TP_SLICE_CAPACITY];     /* Its slot. */
    _Alignas(64) uint32_t indices[TP_SLICE_CAPACITY];   /* By slot, like the next four. */
    _Alignas(64) uint32_t instances[TP_SLICE_CAPACITY];
    _Alignas(64) uint32_t outcodes[TP_SLICE_CAPACITY];
    _Alignas(64) struct tp_screen_position positions[TP_SLICE_CAPACITY];
    _Alignas(64) uint16_t numbers[TP_SLICE_CAPACITY];
    _Alignas(64) uint16_t kept_slots[TP_SLICE_CAPACITY]; /* By number, like the next two. */
    _Alignas(64) uint32_t kept_indices[TP_SLICE_CAPACITY];
    _Alignas(64) uint32_t kept_instances[TP_SLICE_CAPACITY];
    uint16_t vertex_table[TP_VERTEX_TABLE_SIZE];
    struct tp_survivor survivors[TP_MAX_SLICE_PRIMITIVES];

    struct tp_binner binner;
    _Alignas(64) union tp_word store_words[TP_SLICE_CAPACITY * TP_MAX_VERTEX_ROWS];
    _Alignas(64) union tp_word varying_words[TP_SLICE_CAPACITY * TP_MAX_VERTEX_ROWS];
};

/* Fills slice->chunks. The binner's grid and arena must be set. */
void tp_process_slice(struct tp_geometry_worker *worker, struct tp_slice *slice);

/* Clips, culls and bins primitives, and writes their chunks. */
void tp_submit_primitives(struct tp_geometry_worker *worker, const struct tp_primitive_list *list);

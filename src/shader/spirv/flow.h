/* SPIR-V's functions and blocks, on their way to structured control flow. */
#pragma once

#include "shader/spirv/translator.h"

/* One of the literals of a switch that lead to the same block. */
struct tp_spirv_case {
    uint32_t word;
    const struct tp_spirv_case *next;
};

struct tp_spirv_block {
    uint32_t id;
    const uint32_t *first; /* The instruction after the label. */
    const uint32_t *merge_instruction;
    const uint32_t *terminator;
    struct tp_spirv_phi *phis;
    const struct tp_spirv_case **cases; /* Of a switch, for each successor. */

    /* Each once. A header's merge block and continue target come first, as if it branched to them. */
    struct tp_spirv_block **successors;
    uint32_t successor_count;
    uint32_t visited_count;
    struct tp_spirv_block *last_predecessor;
    uint32_t place; /* Among that one's successors. */
    struct tp_spirv_block *loop_merge;
    bool is_visited;
    uint32_t order; /* Edges to a block that is no later go round a loop. */
    struct tp_spirv_block *dominator;
    struct tp_spirv_block *shortcut; /* A dominator further up. */
    uint32_t dominator_count;
    bool is_loop;
    /* Paths meet here, so it follows the rest of what its dominator leads to, and is reached by a break. */
    bool is_join;
    struct tp_spirv_block *last_join; /* Among those that this one dominates. */
    struct tp_spirv_block *earlier_join;
    struct tp_spirv_block *later_join;

    struct tp_spirv_function *function;
    struct tp_spirv_block *next;

    /* Of the call that is being inlined. */
    struct tp_spirv_block_state {
        bool is_reached;
        bool is_repeated;
        bool is_broken_to;
        bool has_phi_variables;
        struct tp_ir_node *preceding; /* The open block or loop that this one follows. */
        struct tp_ir_node *loop;      /* The open loop that this one heads. */

    } state;
};

struct tp_spirv_function {
    const uint32_t *declaration;
    struct tp_spirv_block *blocks; /* The entry block is first. */
    uint32_t block_count;
    uint32_t value_return_count;
    uint32_t inlined_length; /* In instructions; 0 until it is measured. */
    bool is_being_measured;
    bool is_analysed;
};

/* Notes the blocks of the function that starts at the current instruction, and moves to its end. */
void tp_spirv_read_function(struct tp_spirv *spirv);
/* Refuses recursion, and calls that would be too deep or too many, before any is inlined. */
void tp_spirv_measure_function(struct tp_spirv *spirv, struct tp_spirv_function *function);
void tp_spirv_analyse_function(struct tp_spirv *spirv, struct tp_spirv_function *function);
struct tp_spirv_block *tp_spirv_block(struct tp_spirv *spirv, const struct tp_spirv_function *function,
                                      uint32_t word);
void tp_spirv_inline_entry_point(struct tp_spirv *spirv, struct tp_spirv_function *function);

/* Puts the current instruction at *link, and gives the link for the block's next phi. */
struct tp_spirv_phi **tp_spirv_read_phi(struct tp_spirv *spirv, struct tp_spirv_phi **link);
void tp_spirv_store_phis(struct tp_spirv *spirv, const struct tp_spirv_block *from,
                         struct tp_spirv_block *to);
void tp_spirv_load_phis(struct tp_spirv *spirv, struct tp_spirv_block *block);

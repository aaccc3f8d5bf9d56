/* SPIR-V's functions and blocks, on their way to structured control flow. */
#pragma once

#include "shader/spirv/translator.h"

struct tp_spirv_block {
    uint32_t id;
    const uint32_t *first; /* The instruction after the label. */
    const uint32_t *merge_instruction;
    const uint32_t *terminator;
    uint32_t case_words; /* Of a switch: the literal and the label. */

    /* Each once. A header's merge block and continue target come first, as if it branched to them. */
    struct tp_spirv_block **successors;
    uint32_t successor_count;
    uint32_t visited_count;
    struct tp_spirv_block *last_predecessor;
    struct tp_spirv_block *loop_merge;
    bool is_visited;
    uint32_t order; /* Edges to a block that is no later go round a loop. */
    struct tp_spirv_block *dominator;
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
        struct tp_ir_node *preceding; /* The open block or loop that this one follows. */
        struct tp_ir_node *loop;      /* The open loop that this one heads. */
        struct tp_ir_variable **phis; /* For the scalars of all its phis. */
    } state;
};

struct tp_spirv_function {
    const uint32_t *declaration;
    struct tp_spirv_block *blocks; /* The entry block is first. */
    uint32_t block_count;
    uint32_t value_return_count;
    bool is_analysed;
    bool is_active;
};

/* Notes the blocks of the function that starts at the current instruction, and moves to its end. */
void tp_spirv_read_function(struct tp_spirv *spirv);
void tp_spirv_analyse_function(struct tp_spirv *spirv, struct tp_spirv_function *function);
struct tp_spirv_block *tp_spirv_block(struct tp_spirv *spirv, const struct tp_spirv_function *function,
                                      uint32_t word);
void tp_spirv_inline_entry_point(struct tp_spirv *spirv, struct tp_spirv_function *function);

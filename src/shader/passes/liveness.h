/* Which variables a lane may still load, at the points where control flow meets. */
#pragma once

#include "shader/ir/ir.h"

enum tp_ir_point {
    TP_IR_BEFORE,      /* The node's start, to which a loop returns. */
    TP_IR_SECOND_LIST, /* The start of its else or continuing list. */
    TP_IR_AFTER,
    TP_IR_POINT_COUNT,
};

struct tp_ir_liveness {
    uint32_t word_count; /* In a set. To bound memory, variables past these count as always live. */
    uint64_t **sets;     /* By node index: TP_IR_POINT_COUNT sets, for a node that has lists. */
    uint64_t *at_start;
    bool *is_dead_store; /* By node index. */
};

/* Returns false when `arena`, which holds the result, runs out. */
bool tp_ir_find_liveness(const struct tp_ir_function *function, struct tp_arena *arena,
                         struct tp_ir_liveness *liveness);
bool tp_ir_is_live(const struct tp_ir_liveness *liveness, const struct tp_ir_variable *variable,
                   const struct tp_ir_node *node, enum tp_ir_point point);
bool tp_ir_is_live_at_start(const struct tp_ir_liveness *liveness, const struct tp_ir_variable *variable);

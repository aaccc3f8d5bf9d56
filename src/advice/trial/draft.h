/* A copy of a pass's trace with a change made, and what that change saves. */
#pragma once

#include "advice/review.h"

/* The trace points at these lists, each of which has room for one more item. */
struct tp_draft {
    struct tp_trace_pass pass;
    struct tp_trace_resource *resources;
    struct tp_trace_attachment *attachments;
    struct tp_trace_command *commands;
    struct tp_trace_run *runs;       /* NULL until quads change. */
    struct tp_store_cursor *scratch; /* Its store remembers a failure, and nothing is priced then. */
};

/* It lives in the review's scratch. NULL when memory has run out, like the next. */
struct tp_draft *tp_draft_of(struct tp_review *review);
/* Gives a draw a state of its own. */
struct tp_trace_state *tp_draft_state(struct tp_draft *draft, uint32_t command);
/* Gives a draw quads and accesses of its own, which may then be changed. False when memory has run out. */
bool tp_draft_quads(struct tp_draft *draft, uint32_t command);

struct tp_rearrangement {
    const uint32_t *commands; /* Those that stay, in their new order. */
    uint32_t count;
    /* By old command: only one batch in so many is kept, and draws the quads of the others too. May be NULL.
     */
    const uint32_t *thinning;
};

/* The commands as they are ordered now. NULL when memory has run out. */
uint32_t *tp_draft_order(struct tp_draft *draft);
/* This comes last, since it renumbers commands. */
void tp_draft_rearrange(struct tp_draft *draft, const struct tp_rearrangement *rearrangement);
/* The same, to leave out the commands that are marked. */
void tp_draft_drop(struct tp_draft *draft, const bool *dropped);

/* price.c. Each adds to the savings. `gpus` has a bit for each GPU to replay. */
void tp_price(struct tp_review *review, const struct tp_draft *draft, uint64_t gpus,
              struct tp_saving *savings);
/* For a change to loads, stores or resolves alone. It replays draws only on GPUs where they would differ. */
void tp_price_operations(struct tp_review *review, const struct tp_draft *draft, uint64_t gpus,
                         struct tp_saving *savings);

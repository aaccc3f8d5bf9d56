/* The trace of one pass that does the work of two: a kept one, and then the one under review. */
#pragma once

#include "advice/trial/draft.h"

struct tp_join {
    const struct tp_kept_trace *first;
    /* By the second's resources: the first's attachment that is read on the tile in its place, or
     * TP_TRACE_NONE. */
    const uint16_t *inputs;
    bool begins_subpass; /* Otherwise the second's draws go on in the first's last subpass. */
};

/*
 * The first's attachments keep their numbers and operations, and the second's own follow. Where the second
 * cleared one that they share, a command does; where both resolve to one, only the second does. NULL when
 * memory has run out.
 */
struct tp_draft *tp_draft_joined(struct tp_review *review, const struct tp_join *join);

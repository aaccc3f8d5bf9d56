/* A pass's draws in another order, which leaves the picture as it is. */
#pragma once

#include "advice/trial/depth.h"

struct tp_reordering {
    bool may_discard; /* Draws that discard can move too. */
    /* Rearranges order[range.first] to order[range.end - 1], and tells tp_note_moved of the draws to be
     * named. */
    void (*arrange)(struct tp_review *review, struct tp_reordering *reordering, struct tp_range range,
                    uint32_t *order);
    const void *context;

    uint32_t first_moved;
    uint32_t moved_count;
    struct tp_retest retest; /* Its counts are those of all ranges. */
};

void tp_note_moved(struct tp_reordering *reordering, uint32_t command);
/* NULL when no draw moves, the order would decide the picture, or memory has run out. */
struct tp_draft *tp_draft_reordered(struct tp_review *review, struct tp_reordering *reordering);
/* Sorts draws front to back. Returns whether any has moved. */
bool tp_sort_by_distance(struct tp_review *review, uint32_t *commands, uint32_t count);

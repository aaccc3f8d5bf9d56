/* defeated-hsr, where the discard is needed: no GPU can defer such draws, so their order matters on all. */
#include "advice/findings/findings.h"
#include "advice/trial/reorder.h"

struct remedy {
    void (*arrange)(struct tp_review *review, struct tp_reordering *reordering, struct tp_range range,
                    uint32_t *order);
    const char *evidence;
    const char *change;
};

struct cutouts {
    const bool *is_busy;
    const struct remedy *remedy;
};

static bool is_cutout(const struct tp_review *review, const struct tp_reordering *reordering,
                      uint32_t command)
{
    const struct tp_trace_state *state = tp_state_of(&review->pass->render, command);
    const bool *is_busy = reordering->context;
    return state->changes_coverage && is_busy[state->shader];
}

static void put_last(struct tp_review *review, struct tp_reordering *reordering, struct tp_range range,
                     uint32_t *order)
{
    uint32_t place = range.first;
    for (uint32_t command = range.first; command < range.end; command++) {
        if (!is_cutout(review, reordering, command))
            order[place++] = command;
    }
    for (uint32_t command = range.first; command < range.end; command++) {
        if (!is_cutout(review, reordering, command))
            continue;
        if (place != command)
            tp_note_moved(reordering, command);
        order[place++] = command;
    }
}

/* The cutouts change places among themselves, and the opaque draws keep theirs. */
static void sort(struct tp_review *review, struct tp_reordering *reordering, struct tp_range range,
                 uint32_t *order)
{
    uint32_t *sorted = TP_STORE_NEW(&review->scratch, uint32_t, range.end - range.first);
    uint32_t count = 0;
    for (uint32_t command = range.first; sorted && command < range.end; command++) {
        if (is_cutout(review, reordering, command))
            sorted[count++] = command;
    }
    if (count == 0 || !tp_sort_by_distance(review, sorted, count))
        return;
    for (uint32_t command = range.first; command < range.end; command++) {
        if (!is_cutout(review, reordering, command))
            continue;
        tp_note_moved(reordering, command);
        order[command] = *sorted++;
    }
}

static const struct remedy remedies[] = {
    {put_last, "it runs, with what lies beneath it, even where later opaque draws hide both",
     "Record the draws that discard after the opaque ones."},
    {sort, "it runs even where a later one of them hides it", "Record the draws that discard front to back."},
};

static void examine(struct tp_review *review, struct tp_candidate *candidate, const void *context)
{
    const struct cutouts *cutouts = context;
    struct tp_reordering reordering = {
        .may_discard = true, .arrange = cutouts->remedy->arrange, .context = cutouts->is_busy};
    const struct tp_draft *draft = tp_draft_reordered(review, &reordering);
    if (!draft)
        return;
    tp_price(review, draft, TP_ALL_GPUS, candidate->savings);
    if (!tp_mark_fragments(review, candidate))
        return;
    candidate->subject = tp_name_draws(review, reordering.first_moved, reordering.moved_count);
    candidate->message = tp_text_format(review->text, "The shader of %s discards, so %s.", candidate->subject,
                                        cutouts->remedy->evidence);
    candidate->change = cutouts->remedy->change;
}

void tp_find_cutouts(struct tp_review *review, const bool *is_busy)
{
    for (size_t index = 0; index < TP_COUNT_OF(remedies); index++) {
        /* The other subjects of this kind count up from 0. */
        const struct tp_topic topic = {TP_FINDING_DEFEATED_HSR, UINT64_MAX - index};
        tp_propose(review, tp_consider(review, topic, examine, &(struct cutouts){is_busy, &remedies[index]}));
    }
}

/* Matches the passes of two frames, by aligning them in order as one would the lines of two texts. */
#include "report/diff.h"

#include "report/table.h"
#include "util/log.h"

#include <stdlib.h>
#include <string.h>

/* A pass is matched within this many places of where it is expected, which keeps the work linear. */
#define REACH 256
#define BAND (2 * REACH + 1)

static bool has_same_size(const struct tp_report_pass *a, const struct tp_report_pass *b)
{
    return a->kind == b->kind && a->width_px == b->width_px && a->height_px == b->height_px;
}

/* 0 for passes that cannot stand for each other. A label counts for more than any likeness of shape. */
static uint32_t likeness(const struct tp_report_pass *a, const struct tp_report_pass *b)
{
    if (a->kind != b->kind || strcmp(a->command, b->command) != 0)
        return 0;
    const bool shares_label = a->label[0] != '\0' && strcmp(a->label, b->label) == 0;
    if (!shares_label && !has_same_size(a, b))
        return 0;
    const uint32_t shared = 8U * shares_label + 2U * has_same_size(a, b) + (a->samples == b->samples) +
                            (a->draws == b->draws && a->invocations == b->invocations);
    /* Dispatches and copies are what moves, mostly so that the render passes around them can merge. */
    return a->kind == TP_REPORT_RENDER ? 16 * shared : shared;
}

struct alignment {
    const struct tp_report_frame *const *frames;
    uint32_t *scores; /* The best total likeness of the passes from each pair of places on. */
    /* For each pass, the other frame's pass of the same label, if neither frame uses that label twice. */
    const struct tp_report_pass **namesakes[TP_SIDE_COUNT];
};

struct labelled_pass {
    const struct tp_report_pass *pass;
    enum tp_side side;
};

static int compare_labels(const void *first, const void *second)
{
    const struct labelled_pass *a = first;
    const struct labelled_pass *b = second;
    return strcmp(a->pass->label, b->pass->label);
}

static void set_namesake(const struct alignment *alignment, const struct labelled_pass *own,
                         const struct labelled_pass *other)
{
    alignment->namesakes[own->side][own->pass - alignment->frames[own->side]->passes] = other->pass;
}

/* `sorted` has room for the passes of both frames. */
static void find_namesakes(const struct alignment *alignment, struct labelled_pass *sorted)
{
    size_t count = 0;
    for (uint32_t side = 0; side < TP_SIDE_COUNT; side++) {
        for (size_t index = 0; index < alignment->frames[side]->pass_count; index++) {
            const struct tp_report_pass *pass = &alignment->frames[side]->passes[index];
            if (pass->label[0] != '\0')
                sorted[count++] = (struct labelled_pass){pass, (enum tp_side)side};
        }
    }
    if (count == 0)
        return;
    qsort(sorted, count, sizeof(*sorted), compare_labels);
    const struct labelled_pass *run = sorted;
    while (run < sorted + count) {
        size_t length = 1;
        while (run + length < sorted + count && compare_labels(run, run + length) == 0)
            length++;
        if (length == 2 && run[0].side != run[1].side && likeness(run[0].pass, run[1].pass) > 0) {
            set_namesake(alignment, &run[0], &run[1]);
            set_namesake(alignment, &run[1], &run[0]);
        }
        run += length;
    }
}

static size_t band_start(const struct alignment *alignment, size_t before)
{
    const size_t expected = before * alignment->frames[TP_AFTER]->pass_count /
                            TP_MAX(alignment->frames[TP_BEFORE]->pass_count, 1);
    return expected - TP_MIN(expected, REACH);
}

static uint32_t score_at(const struct alignment *alignment, size_t before, size_t after)
{
    const size_t start = band_start(alignment, before);
    const size_t place = TP_MAX(after, start) - start;
    return before < alignment->frames[TP_BEFORE]->pass_count && place < BAND
               ? alignment->scores[before * BAND + place]
               : 0;
}

static uint32_t score_if_matched(const struct alignment *alignment, size_t before, size_t after)
{
    const struct tp_report_pass *later = &alignment->frames[TP_AFTER]->passes[after];
    const struct tp_report_pass *namesake = alignment->namesakes[TP_BEFORE][before];
    if (namesake != later && (namesake || alignment->namesakes[TP_AFTER][after]))
        return 0;
    const uint32_t own = likeness(&alignment->frames[TP_BEFORE]->passes[before], later);
    return own > 0 ? own + score_at(alignment, before + 1, after + 1) : 0;
}

static void score_all(const struct alignment *alignment)
{
    for (size_t before = alignment->frames[TP_BEFORE]->pass_count; before-- > 0;) {
        const size_t start = band_start(alignment, before);
        for (size_t after = TP_MIN(start + BAND, alignment->frames[TP_AFTER]->pass_count); after-- > start;) {
            const uint32_t skipping =
                TP_MAX(score_at(alignment, before + 1, after), score_at(alignment, before, after + 1));
            const uint32_t matching = score_if_matched(alignment, before, after);
            alignment->scores[before * BAND + after - start] = TP_MAX(skipping, matching);
        }
    }
}

/* Either pass may be NULL. */
static struct tp_match *add_match(struct tp_diff *diff, const struct tp_report_pass *before,
                                  const struct tp_report_pass *after)
{
    const struct tp_report_pass *const passes[TP_SIDE_COUNT] = {before, after};
    struct tp_match *match = &diff->matches[diff->match_count++];
    *match = (struct tp_match){.first = {diff->pass_count[TP_BEFORE], diff->pass_count[TP_AFTER]}};
    for (uint32_t side = 0; side < TP_SIDE_COUNT; side++) {
        if (passes[side]) {
            match->count[side] = 1;
            diff->passes[side][diff->pass_count[side]++] = passes[side];
        }
    }
    return match;
}

/* One match for each pair, and for each pass that has no partner and no namesake. Pairs lose their namesakes,
 * which leaves those of the passes that have moved. */
static void walk_alignment(struct tp_diff *diff, const struct alignment *alignment)
{
    const struct tp_report_frame *earlier = diff->frames[TP_BEFORE];
    const struct tp_report_frame *later = diff->frames[TP_AFTER];
    size_t before = 0;
    size_t after = 0;
    while (before < earlier->pass_count || after < later->pass_count) {
        const uint32_t best = score_at(alignment, before, after);
        if (before < earlier->pass_count && after < later->pass_count && best > 0 &&
            score_if_matched(alignment, before, after) == best) {
            alignment->namesakes[TP_BEFORE][before] = NULL;
            add_match(diff, &earlier->passes[before++], &later->passes[after++]);
        } else if (before < earlier->pass_count &&
                   (after == later->pass_count || score_at(alignment, before + 1, after) >= best)) {
            if (!alignment->namesakes[TP_BEFORE][before])
                add_match(diff, &earlier->passes[before], NULL);
            before++;
        } else {
            if (!alignment->namesakes[TP_AFTER][after])
                add_match(diff, NULL, &later->passes[after]);
            after++;
        }
    }
}

/* These come last, so that one which stood between the parts of a pass does not hide their merge. */
static void add_moved_passes(struct tp_diff *diff, const struct alignment *alignment)
{
    for (size_t before = 0; before < diff->frames[TP_BEFORE]->pass_count; before++) {
        const struct tp_report_pass *namesake = alignment->namesakes[TP_BEFORE][before];
        if (namesake)
            add_match(diff, &diff->frames[TP_BEFORE]->passes[before], namesake)->has_moved = true;
    }
}

static uint64_t draws_of(const struct tp_diff *diff, const struct tp_match *match, enum tp_side side)
{
    uint64_t draws = 0;
    for (size_t index = 0; index < match->count[side]; index++)
        draws += diff->passes[side][match->first[side] + index]->draws;
    return draws;
}

/* A render pass with no partner went into a pair if it has their size, and the other side has gained draws.
 */
static bool went_into(const struct tp_diff *diff, const struct tp_match *lone, const struct tp_match *pair)
{
    const enum tp_side side = lone->count[TP_BEFORE] > 0 ? TP_BEFORE : TP_AFTER;
    const struct tp_report_pass *pass = diff->passes[side][lone->first[side]];
    return pass->kind == TP_REPORT_RENDER && pair->count[!side] == 1 && pair->count[side] > 0 &&
           has_same_size(pass, diff->passes[!side][pair->first[!side]]) &&
           draws_of(diff, pair, !side) > draws_of(diff, pair, side);
}

static bool is_lone(const struct tp_match *match)
{
    return match->count[TP_BEFORE] == 0 || match->count[TP_AFTER] == 0;
}

static void absorb(struct tp_match *pair, const struct tp_match *lone)
{
    for (uint32_t side = 0; side < TP_SIDE_COUNT; side++) {
        pair->first[side] =
            lone->count[side] > 0 ? TP_MIN(pair->first[side], lone->first[side]) : pair->first[side];
        pair->count[side] += lone->count[side];
    }
}

/* The copies and dispatches that split a pass go along with its parts. Returns how many matches it has
 * absorbed. */
static size_t absorb_neighbours(const struct tp_diff *diff, struct tp_match *pair, ptrdiff_t step,
                                size_t available)
{
    size_t taken = 0;
    for (size_t distance = 1; distance <= available; distance++) {
        const struct tp_match *lone = pair + step * (ptrdiff_t)distance;
        const enum tp_side side = lone->count[TP_BEFORE] > 0 ? TP_BEFORE : TP_AFTER;
        if (!is_lone(lone) || lone->count[side] != (pair + step)->count[side])
            break;
        if (diff->passes[side][lone->first[side]]->kind != TP_REPORT_RENDER)
            continue;
        if (!went_into(diff, lone, pair))
            break;
        while (taken < distance)
            absorb(pair, pair + step * (ptrdiff_t)++taken);
    }
    return taken;
}

static void find_merges(struct tp_diff *diff)
{
    size_t kept = 0;
    for (size_t index = 0; index < diff->match_count; index++) {
        const bool is_pair = !is_lone(&diff->matches[index]);
        const size_t after =
            is_pair ? absorb_neighbours(diff, &diff->matches[index], 1, diff->match_count - index - 1) : 0;
        diff->matches[kept] = diff->matches[index];
        const size_t before = is_pair ? absorb_neighbours(diff, &diff->matches[kept], -1, kept) : 0;
        diff->matches[kept - before] = diff->matches[kept];
        kept += 1 - before;
        index += after;
    }
    diff->match_count = kept;
}

static bool match_passes(struct tp_diff *diff)
{
    const size_t before_count = diff->frames[TP_BEFORE]->pass_count;
    const size_t total_count = before_count + diff->frames[TP_AFTER]->pass_count;
    struct alignment alignment = {.frames = diff->frames};
    alignment.scores = TP_ARENA_NEW(&diff->arena, uint32_t, before_count *BAND);
    for (uint32_t side = 0; side < TP_SIDE_COUNT; side++) {
        const size_t count = diff->frames[side]->pass_count;
        alignment.namesakes[side] = TP_ARENA_NEW(&diff->arena, const struct tp_report_pass *, count);
        diff->passes[side] = TP_ARENA_NEW(&diff->arena, const struct tp_report_pass *, count);
    }
    struct labelled_pass *sorted = TP_ARENA_NEW(&diff->arena, struct labelled_pass, total_count);
    diff->matches = TP_ARENA_NEW(&diff->arena, struct tp_match, total_count);
    if (diff->arena.failed)
        return false;

    find_namesakes(&alignment, sorted);
    score_all(&alignment);
    walk_alignment(diff, &alignment);
    find_merges(diff);
    add_moved_passes(diff, &alignment);
    return true;
}

bool tp_same_settings(const struct tp_report *first, const struct tp_report *second)
{
    bool is_same = first->settings.count == second->settings.count;
    for (size_t index = 0; is_same && index < first->settings.count; index++)
        is_same = strcmp(first->settings.names[index], second->settings.names[index]) == 0;
    return is_same;
}

bool tp_diff_init(struct tp_diff *diff, const struct tp_report *const reports[TP_SIDE_COUNT],
                  const char *const paths[TP_SIDE_COUNT])
{
    *diff = (struct tp_diff){.reports = {reports[TP_BEFORE], reports[TP_AFTER]}};
    for (uint32_t side = 0; side < TP_SIDE_COUNT; side++) {
        diff->frames[side] = tp_report_typical_frame(reports[side]);
        if (!diff->frames[side]) {
            tp_log("%s holds no frames, so there is nothing to compare.", paths[side]);
            return false;
        }
    }
    for (size_t gpu = 0; gpu < reports[TP_AFTER]->gpu_count; gpu++) {
        diff->gpus[diff->gpu_count][TP_BEFORE] =
            tp_report_find_gpu(reports[TP_BEFORE], reports[TP_AFTER]->gpus[gpu].name);
        diff->gpus[diff->gpu_count][TP_AFTER] = gpu;
        diff->gpu_count += diff->gpus[diff->gpu_count][TP_BEFORE] < reports[TP_BEFORE]->gpu_count;
    }
    if (diff->gpu_count == 0) {
        tp_log("%s and %s have no GPU in common: make both with the same --gpu.", paths[TP_BEFORE],
               paths[TP_AFTER]);
        return false;
    }

    if (!match_passes(diff)) {
        tp_log("there is not enough memory to compare the reports");
        return false;
    }
    return true;
}

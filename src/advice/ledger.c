/* Keeps facts and candidates, merges the candidates of all frames, and lists those that stand. */
#include "advice/ledger.h"

#include <string.h>

/* These bound the memory of a program whose passes never repeat. */
#define MAX_FACTS (1 << 20)
#define MAX_CANDIDATES (1 << 16)
#define MAX_ENTRIES (1 << 16)

/* A candidate's place in every frame. */
struct tp_ledger_entry {
    struct tp_ledger_entry *next;
    const struct tp_candidate *candidate; /* The first; NULL when it was only spoken against. */
    bool is_withdrawn;
    uint64_t frame;
    uint64_t pass;
    uint64_t last_frame;
    uint64_t repeats;
    struct tp_saving savings[];
};

void tp_ledger_free(struct tp_ledger *ledger)
{
    tp_map_free(&ledger->facts);
    tp_map_free(&ledger->candidates);
    tp_map_free(&ledger->entries);
    tp_map_free(&ledger->sums);
    tp_map_free(&ledger->occurrences);
    tp_arena_free(&ledger->arena);
}

uint32_t tp_facts_of(const struct tp_ledger *ledger, uint64_t key)
{
    return (uint32_t)tp_map_get(&ledger->facts, key).number;
}

void tp_learn(struct tp_ledger *ledger, uint64_t key, uint32_t facts)
{
    if (key == 0 || (tp_facts_of(ledger, key) & facts) == facts)
        return;
    union tp_map_value *known = ledger->facts.count < MAX_FACTS ? tp_map_put(&ledger->facts, key) : NULL;
    if (known)
        known->number |= facts;
    ledger->is_blind |= !known;
    ledger->may_have_changed = true;
}

/* Finds a record that ends in savings, or adds a zeroed one. */
static void *find_record(struct tp_ledger *ledger, struct tp_map *map, uint64_t key, size_t size_B)
{
    union tp_map_value *value = tp_map_put(map, key);
    if (value && !value->pointer)
        value->pointer =
            tp_arena_zeroed(&ledger->arena, size_B + ledger->gpu_count * sizeof(struct tp_saving));
    return value ? value->pointer : NULL;
}

struct tp_candidate *tp_ledger_candidate(struct tp_ledger *ledger, uint64_t key)
{
    if (ledger->candidates.count >= MAX_CANDIDATES)
        return tp_map_get(&ledger->candidates, key).pointer;
    return find_record(ledger, &ledger->candidates, key, sizeof(struct tp_candidate));
}

void tp_require(struct tp_candidate *candidate, struct tp_condition condition)
{
    /* With no room left, the last becomes one that never holds. */
    if (candidate->condition_count == TP_MAX_CONDITIONS)
        candidate->conditions[TP_MAX_CONDITIONS - 1] =
            (struct tp_condition){condition.key, UINT32_MAX, UINT32_MAX};
    else
        candidate->conditions[candidate->condition_count++] = condition;
}

static void add_savings(const struct tp_ledger *ledger, struct tp_ledger_entry *entry,
                        const struct tp_candidate *candidate)
{
    for (size_t gpu = 0; gpu < ledger->gpu_count; gpu++) {
        struct tp_saving *saving = &entry->savings[gpu];
        saving->bytes_B += candidate->savings[gpu].bytes_B;
        saving->fragments += candidate->savings[gpu].fragments;
        saving->matters |= candidate->savings[gpu].matters;
    }
}

/*
 * A review cannot tell one frame in flight from the next, so images that take turns may get a sum each. Here
 * the frames are known, and sums that begin in the same place are one. 0 when there is no room for more.
 */
static uint64_t key_of_sum(struct tp_ledger *ledger, uint64_t sum_key, uint64_t place_key)
{
    union tp_map_value *key = ledger->sums.count < MAX_ENTRIES ? tp_map_put(&ledger->sums, sum_key) : NULL;
    if (key && key->number == 0)
        key->number = place_key;
    return tp_map_get(&ledger->sums, sum_key).number;
}

static bool is_share(const struct tp_note *note)
{
    return note->candidate && note->candidate->sum_key != 0;
}

static void file_note(struct tp_ledger *ledger, const struct tp_note *note, uint64_t key, uint64_t pass)
{
    const struct tp_candidate *candidate = note->candidate;
    struct tp_ledger_entry *entry = ledger->entries.count < MAX_ENTRIES
                                        ? find_record(ledger, &ledger->entries, key, sizeof(*entry))
                                        : tp_map_get(&ledger->entries, key).pointer;
    if (!entry)
        return;
    ledger->may_have_changed = true;
    entry->is_withdrawn |= !candidate;
    if (!candidate)
        return;
    const bool is_new = !entry->candidate;
    if (is_new) {
        entry->candidate = candidate;
        entry->frame = ledger->frame;
        entry->pass = pass;
        *(ledger->first_entry ? &ledger->last_entry->next : &ledger->first_entry) = entry;
        ledger->last_entry = entry;
    }
    if (is_new || (is_share(note) && entry->frame == ledger->frame))
        add_savings(ledger, entry, candidate);
    entry->repeats += is_new || entry->last_frame != ledger->frame;
    entry->last_frame = ledger->frame;
}

void tp_ledger_file(struct tp_ledger *ledger, const struct tp_notes *notes, uint64_t pass)
{
    ledger->has_outlet |= notes->is_outlet;
    if (notes->picture_count > 0)
        ledger->picture = *notes;
    union tp_map_value *occurrences =
        notes->shape != 0 ? tp_map_put(&ledger->occurrences, notes->shape) : NULL;
    if (!occurrences)
        return;
    const uint64_t place_key = tp_mix(notes->shape, occurrences->number++);
    uint64_t share_count = 0;
    for (const struct tp_note *note = notes->first; note; note = note->next) {
        const uint64_t kind_key = tp_mix(place_key, note->kind);
        const uint64_t key =
            is_share(note) ? key_of_sum(ledger, note->candidate->sum_key, tp_mix(kind_key, share_count++))
                           : tp_mix(kind_key, note->subject_key);
        if (key != 0 && note->reach <= ledger->filed_count)
            file_note(ledger, note, key, pass);
    }
    ledger->filed_count++;
}

void tp_ledger_end_frame(struct tp_ledger *ledger)
{
    /* A benchmark shows nobody its picture, but the program that it stands for would. */
    for (uint32_t index = 0; !ledger->has_outlet && index < ledger->picture.picture_count; index++)
        tp_learn(ledger, ledger->picture.pictures[index], TP_FACT_COPIED);
    ledger->picture.picture_count = 0;
    ledger->has_outlet = false;
    ledger->filed_count = 0;
    tp_map_free(&ledger->occurrences);
    ledger->frame++;
}

static bool holds(const struct tp_ledger *ledger, const struct tp_condition *condition)
{
    const uint32_t facts = tp_facts_of(ledger, condition->key);
    return !ledger->is_blind && (facts & condition->none_of) == 0 &&
           (condition->any_of == 0 || (facts & condition->any_of) != 0);
}

/* What is left of the entry's saving, once the stakes of the conditions that fail are lost. */
static struct tp_saving saving_of(const struct tp_ledger *ledger, const struct tp_ledger_entry *entry,
                                  size_t gpu)
{
    struct tp_saving saving = entry->savings[gpu];
    for (uint32_t index = 0; index < entry->candidate->condition_count; index++) {
        const struct tp_condition *condition = &entry->candidate->conditions[index];
        if (!condition->stake || holds(ledger, condition))
            continue;
        saving.bytes_B -= condition->stake[gpu].bytes_B;
        if (saving.bytes_B < TP_LEAST_SAVING_B)
            return (struct tp_saving){0};
    }
    return saving;
}

static bool stands(const struct tp_ledger *ledger, const struct tp_ledger_entry *entry)
{
    bool has_stakes = false;
    bool keeps_stake = false;
    for (uint32_t index = 0; index < entry->candidate->condition_count; index++) {
        const struct tp_condition *condition = &entry->candidate->conditions[index];
        if (!condition->stake && !holds(ledger, condition))
            return false;
        has_stakes |= condition->stake != NULL;
        keeps_stake |= condition->stake && holds(ledger, condition);
    }
    bool matters = false;
    for (size_t gpu = 0; gpu < ledger->gpu_count; gpu++)
        matters |= saving_of(ledger, entry, gpu).matters;
    return matters && !entry->is_withdrawn && has_stakes == keeps_stake;
}

static struct tp_finding describe(const struct tp_ledger *ledger, const struct tp_ledger_entry *entry,
                                  struct tp_arena *arena)
{
    const struct tp_candidate *candidate = entry->candidate;
    struct tp_saving *savings = TP_ARENA_NEW(arena, struct tp_saving, ledger->gpu_count);
    for (size_t gpu = 0; savings && gpu < ledger->gpu_count; gpu++)
        savings[gpu] = saving_of(ledger, entry, gpu);
    return (struct tp_finding){
        .id = tp_finding_ids[candidate->kind],
        .frame = entry->frame,
        .pass = entry->pass,
        .subject = candidate->subject,
        .message = candidate->message,
        .change = candidate->change,
        .repeats = entry->repeats,
        .frames_watched = candidate->discards ? ledger->frame : 0,
        .savings = savings,
    };
}

bool tp_ledger_list(struct tp_ledger *ledger, bool is_final, struct tp_arena *arena,
                    struct tp_findings *findings)
{
    /* A program may never say that it has finished, so the length of the watch is renewed as it doubles. */
    const bool is_dated =
        ledger->frame > ledger->listed_frame && (is_final || ledger->frame >= 2 * ledger->listed_frame);
    if (!ledger->may_have_changed && !is_dated)
        return false;
    ledger->may_have_changed = false;

    size_t count = 0;
    uint64_t key = 0;
    for (const struct tp_ledger_entry *entry = ledger->first_entry; entry; entry = entry->next) {
        if (!stands(ledger, entry))
            continue;
        key = tp_mix(tp_mix(key, (uintptr_t)entry), entry->repeats);
        for (size_t gpu = 0; gpu < ledger->gpu_count; gpu++)
            key = tp_mix(key, (uint64_t)saving_of(ledger, entry, gpu).bytes_B);
        count++;
    }
    if (key == ledger->listed_key && !is_dated)
        return false;
    ledger->listed_frame = ledger->frame;
    if (key == 0 && ledger->listed_key == 0)
        return false;

    *findings = (struct tp_findings){.items = TP_ARENA_NEW(arena, struct tp_finding, count + 1)};
    for (const struct tp_ledger_entry *entry = ledger->first_entry; findings->items && entry;
         entry = entry->next) {
        if (stands(ledger, entry))
            findings->items[findings->count++] = describe(ledger, entry, arena);
    }
    /* A list that cannot be made must not leave a withdrawn finding in the report. */
    if (arena->failed)
        findings->count = 0;
    ledger->listed_key = findings->count > 0 ? key : 0;
    return true;
}

/*
 * A property of random render passes, however they split: each subpass sees on the tile what the
 * specification says that its attachments hold, and memory holds it afterwards. Contents are just numbers.
 */
#include "spy.h"

#include <stdlib.h>

enum {
    SLOT_COUNT = 4,
    MAX_SUBPASSES = 6,
    VIEW_COUNT = 3,
    TRIAL_COUNT = 3000,
};

/* Contents above these are the work of one subpass. */
enum {
    UNDEFINED,
    ORIGINAL,
    CLEARED,
    FIRST_DRAWN,
};

struct trial {
    struct tp_slot slots[SLOT_COUNT];
    struct tp_subpass_layout subpasses[MAX_SUBPASSES];
    struct tp_pass_layout layout;

    bool was_used[SLOT_COUNT][VIEW_COUNT];
    uint32_t expected[SLOT_COUNT][VIEW_COUNT];
    uint32_t memory[SLOT_COUNT][VIEW_COUNT];
    uint32_t tile[SLOT_COUNT][VIEW_COUNT]; /* By the engine's attachment. */
};

static uint32_t choose(unsigned *seed, uint32_t count)
{
    return (uint32_t)rand_r(seed) % count;
}

static void invent_subpass(struct trial *trial, uint32_t index, unsigned *seed)
{
    struct tp_subpass_layout *subpass = &trial->subpasses[index];
    tp_subpass_layout_init(subpass, 1 + choose(seed, (1U << VIEW_COUNT) - 1));
    subpass->refuses_merging = choose(seed, 2);
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++) {
        uint32_t role = choose(seed, 4);
        if (role == 0)
            subpass->colors[slot] = tp_subpass_layout_use(subpass, slot, TP_SLOT_WRITTEN);
        else if (role == 1)
            subpass->inputs[slot] = tp_subpass_layout_use(subpass, slot, TP_SLOT_READ);
        if (role <= 1)
            trial->slots[slot].last_subpass = index;
    }
}

static void invent_trial(struct trial *trial, unsigned *seed)
{
    *trial = (struct trial){.layout = {.slot_count = SLOT_COUNT,
                                       .slots = trial->slots,
                                       .subpass_count = 1 + choose(seed, MAX_SUBPASSES),
                                       .subpasses = trial->subpasses}};
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++) {
        /* The number of samples is only there to tell which slot an attachment came from. */
        trial->slots[slot] = (struct tp_slot){
            .format = tp_format_get(VK_FORMAT_R8_UNORM),
            .sample_count = 1U << slot,
            .load_op = (VkAttachmentLoadOp)choose(seed, VK_ATTACHMENT_LOAD_OP_DONT_CARE + 1),
            .store_op = (VkAttachmentStoreOp)choose(seed, VK_ATTACHMENT_STORE_OP_DONT_CARE + 1),
        };
        for (uint32_t view = 0; view < VIEW_COUNT; view++)
            trial->expected[slot][view] = trial->memory[slot][view] = ORIGINAL;
    }
    for (uint32_t index = 0; index < trial->layout.subpass_count; index++)
        invent_subpass(trial, index, seed);
}

static uint32_t slot_of(const struct tp_attachment *attachment)
{
    return (uint32_t)__builtin_ctz(attachment->surface.sample_count);
}

static void load_tile(struct trial *trial, const struct tp_planned_subpass *planned)
{
    for (uint32_t index = 0; index < planned->pass->attachment_count; index++) {
        const struct tp_attachment *attachment = &planned->pass->attachments[index];
        for (uint32_t view = 0; view < VIEW_COUNT; view++) {
            uint32_t *contents = &trial->tile[index][view];
            *contents = UNDEFINED;
            if (((attachment->view_mask >> view) & 1) && attachment->load != TP_LOAD_DONT_CARE)
                *contents =
                    attachment->load == TP_LOAD_CLEAR ? CLEARED : trial->memory[slot_of(attachment)][view];
        }
    }
    for (uint32_t index = 0; index < planned->clear_count; index++) {
        TP_FOR_EACH_BIT (view, planned->clears[index].view_mask)
            trial->tile[planned->clears[index].attachment][view] = CLEARED;
    }
}

static void store_tile(struct trial *trial, const struct tp_pass_description *pass)
{
    for (uint32_t index = 0; index < pass->attachment_count; index++) {
        const struct tp_attachment *attachment = &pass->attachments[index];
        TP_FOR_EACH_BIT (view, attachment->store ? attachment->view_mask : 0)
            trial->memory[slot_of(attachment)][view] = trial->tile[index][view];
    }
}

static void use_slot(struct trial *trial, const struct tp_planned_subpass *planned, struct tp_slot_use use,
                     uint32_t view)
{
    uint32_t *expected = &trial->expected[use.slot][view];
    VkAttachmentLoadOp load = trial->slots[use.slot].load_op;
    if (!trial->was_used[use.slot][view] && load != VK_ATTACHMENT_LOAD_OP_LOAD)
        *expected = load == VK_ATTACHMENT_LOAD_OP_CLEAR ? CLEARED : UNDEFINED;
    trial->was_used[use.slot][view] = true;

    bool writes = use.access == TP_SLOT_WRITTEN;
    uint16_t attachment = writes ? planned->subpass.colors[use.slot] : planned->subpass.inputs[use.slot];
    assert_true(attachment < planned->pass->attachment_count);
    if (*expected != UNDEFINED)
        assert_int_equal(trial->tile[attachment][view], *expected);
    if (writes)
        *expected = trial->tile[attachment][view] = FIRST_DRAWN + planned->subpass.index;
}

static void check_memory(const struct trial *trial)
{
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++) {
        for (uint32_t view = 0; view < VIEW_COUNT; view++) {
            bool is_kept =
                trial->slots[slot].store_op == VK_ATTACHMENT_STORE_OP_STORE || !trial->was_used[slot][view];
            if (is_kept && trial->expected[slot][view] != UNDEFINED)
                assert_int_equal(trial->memory[slot][view], trial->expected[slot][view]);
        }
    }
}

static void contents_survive_every_split(void **state)
{
    unsigned seed = 1;
    struct tp_arena arena = {0};
    for (uint32_t count = 0; count < TRIAL_COUNT; count++) {
        struct trial trial;
        invent_trial(&trial, &seed);
        const struct tp_planned_subpass *plan =
            tp_pass_plan(&arena, &(struct tp_pass_instance){.layout = &trial.layout});
        assert_non_null(plan);

        for (uint32_t index = 0; index < trial.layout.subpass_count; index++) {
            const struct tp_subpass_layout *subpass = &trial.subpasses[index];
            if (tp_begins_pass(&plan[index]))
                load_tile(&trial, &plan[index]);
            for (uint32_t use = 0; use < subpass->use_count; use++) {
                TP_FOR_EACH_BIT (view, subpass->view_mask)
                    use_slot(&trial, &plan[index], subpass->uses[use], (uint32_t)view);
            }
            if (plan[index].ends_pass)
                store_tile(&trial, plan[index].pass);
        }
        check_memory(&trial);
        tp_arena_reset(&arena);
    }
    tp_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(contents_survive_every_split)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

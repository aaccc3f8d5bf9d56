/* Phis. Each becomes variables, which the edges into its block store and the block loads. */
#include "shader/spirv/flow.h"

#include <stdlib.h>

#define FIRST_SOURCE_WORD 3

struct source {
    uint32_t parent; /* The id of the block that the edge leaves. */
    uint32_t word;   /* Of the value. */
};

struct tp_spirv_phi {
    const uint32_t *instruction;
    struct source *sources; /* Sorted by parent, since a phi after a switch may have thousands. */
    uint32_t source_count;
    struct tp_ir_variable **variables; /* Of the call that is being inlined. */
    struct tp_spirv_phi *next;
};

static int compare_sources(const void *first, const void *second)
{
    uint32_t a = ((const struct source *)first)->parent;
    uint32_t b = ((const struct source *)second)->parent;
    return (a > b) - (a < b);
}

struct tp_spirv_phi **tp_spirv_read_phi(struct tp_spirv *spirv, struct tp_spirv_phi **link)
{
    struct tp_spirv_phi *phi = TP_SPIRV_NEW(spirv, struct tp_spirv_phi, 1);
    phi->instruction = spirv->instruction;
    phi->sources = TP_SPIRV_NEW(spirv, struct source, tp_spirv_length(spirv) / 2);
    for (uint32_t word = FIRST_SOURCE_WORD; word < tp_spirv_length(spirv); word += 2)
        phi->sources[phi->source_count++] = (struct source){tp_spirv_word(spirv, word + 1), word};
    qsort(phi->sources, phi->source_count, sizeof(*phi->sources), compare_sources);
    *link = phi;
    return &phi->next;
}

static void create_variables(struct tp_spirv *spirv, struct tp_spirv_block *block)
{
    for (struct tp_spirv_phi *phi = block->phis; phi && !block->state.has_phi_variables; phi = phi->next) {
        tp_spirv_seek(spirv, phi->instruction);
        phi->variables = tp_spirv_create_variables(spirv, tp_spirv_type(spirv, 1));
    }
    block->state.has_phi_variables = true;
}

void tp_spirv_store_phis(struct tp_spirv *spirv, const struct tp_spirv_block *from, struct tp_spirv_block *to)
{
    create_variables(spirv, to);
    for (const struct tp_spirv_phi *phi = to->phis; phi; phi = phi->next) {
        tp_spirv_seek(spirv, phi->instruction);
        const struct source *source = bsearch(&(struct source){.parent = from->id}, phi->sources,
                                              phi->source_count, sizeof(*source), compare_sources);
        if (!source)
            tp_spirv_fail(spirv, "a phi has no value for the way in from %%%u", from->id);
        tp_spirv_store_variables(spirv, source->word, phi->variables, tp_spirv_type(spirv, 1)->scalar_count);
    }
}

void tp_spirv_load_phis(struct tp_spirv *spirv, struct tp_spirv_block *block)
{
    create_variables(spirv, block);
    for (const struct tp_spirv_phi *phi = block->phis; phi; phi = phi->next) {
        tp_spirv_seek(spirv, phi->instruction);
        tp_spirv_load_variables(spirv, phi->variables);
        tp_spirv_finish_result(spirv);
    }
}

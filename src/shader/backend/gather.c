/*
 * Gathers by plain loads, on x86. The gather instructions are microcoded on AMD's CPUs, and on Intel's that
 * are protected against Gather Data Sampling: on an Ice Lake one takes 26 cycles, and four loads with their
 * blends take 4. It is assembly because LLVM takes ten times as long to compile the same from its IR.
 */
#include "shader/backend/emit.h"

#include <stdarg.h>
#include <string.h>

enum {
    REGISTER_B = 32, /* The widest that has an immediate blend. */
    MAX_REGISTERS = 4,
    WORDS_PER_REGISTER = REGISTER_B / sizeof(uint32_t),
};

struct text {
    char characters[4096];
    size_t length;
};

TP_PRINTF(2, 3) static void append(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text->length += (size_t)vsnprintf(text->characters + text->length,
                                      sizeof(text->characters) - text->length, format, arguments);
    va_end(arguments);
}

struct gather {
    uint32_t size_B; /* Of one load: a word, a pair, or the pairs of two lanes. */
    uint32_t scale_B;
    uint32_t register_count;
};

/* Pairs are placed so that one shuffle within each 128 bits sorts out their first words, and one their
 * second. */
static uint32_t lane_at(struct gather gather, uint32_t register_index, uint32_t element)
{
    if (gather.size_B == sizeof(uint32_t))
        return element;
    uint32_t pair = element * gather.size_B / sizeof(uint64_t);
    return register_index / 2 * 8 + pair / 2 * 4 + register_index % 2 * 2 + pair % 2;
}

/* The operands are the result registers, and then those that are named here. */
static void write_assembly(struct text *text, struct gather gather)
{
    enum {
        LOADED,
        OFFSET,
        OFFSETS,
        SPILL,
        BASE
    };
    static const char *const suffixes[] = {[1] = "ss", [2] = "sd", [4] = "f128"};
    uint32_t named = gather.register_count;
    uint32_t words = gather.size_B / sizeof(uint32_t);
    append(text, "vmovups $%u, ($%u)\n", named + OFFSETS, named + SPILL);
    for (uint32_t result = 0; result < gather.register_count; result++) {
        for (uint32_t element = 0; element < REGISTER_B / gather.size_B; element++) {
            append(text, "movl %u($%u), ${%u:k}\n", 4 * lane_at(gather, result, element), named + SPILL,
                   named + OFFSET);
            append(text, "vbroadcast%s ($%u,$%u,%u), $%u\n", suffixes[words], named + BASE, named + OFFSET,
                   gather.scale_B, element == 0 ? result : named + LOADED);
            if (element > 0)
                append(text, "vblendps $$%u, $%u, $%u, $%u\n", ((1u << words) - 1) << element * words,
                       named + LOADED, result, result);
        }
    }
}

static LLVMValueRef run_assembly(struct tp_emitter *emitter, struct gather gather, LLVMValueRef base,
                                 LLVMValueRef offsets)
{
    struct text text = {.length = 0};
    struct text constraints = {.length = 0};
    write_assembly(&text, gather);
    LLVMTypeRef outputs[MAX_REGISTERS + 2];
    uint32_t count = 0;
    while (count <= gather.register_count) {
        outputs[count++] = LLVMVectorType(emitter->types[TP_IR_F32], WORDS_PER_REGISTER);
        append(&constraints, "=x,");
    }
    outputs[count++] = emitter->types[TP_IR_I64];
    append(&constraints, "=&r,v,r,r,~{memory}");

    LLVMValueRef arguments[] = {offsets, tp_spill_memory(emitter, 0), base};
    LLVMTypeRef inputs[] = {LLVMTypeOf(offsets), emitter->pointer_type, emitter->pointer_type};
    LLVMTypeRef signature =
        LLVMFunctionType(LLVMStructTypeInContext(emitter->context, outputs, count, false), inputs, 3, false);
    LLVMValueRef assembly = LLVMGetInlineAsm(signature, text.characters, text.length, constraints.characters,
                                             constraints.length, true, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(emitter->builder, signature, assembly, arguments, 3, "");
}

/* Lanes that are off take the offset of the first that is on, or else they all read the zeros. */
static void avoid_masked_lanes(struct tp_emitter *emitter, LLVMValueRef mask, LLVMValueRef *base,
                               LLVMValueRef *offsets)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef bits = tp_part_to_bits(emitter, mask);
    LLVMValueRef first = TP_INTRINSIC(emitter, "llvm.cttz", {LLVMTypeOf(bits)},
                                      {bits, tp_llvm_constant(emitter, TP_IR_BOOL, 0)});
    LLVMValueRef or_zero = tp_blend(emitter, mask, *offsets, LLVMConstNull(LLVMTypeOf(*offsets)));
    *offsets = tp_blend(emitter, mask, *offsets,
                        tp_permute_part(emitter, or_zero, tp_splat(emitter, first, emitter->width)));
    *base = LLVMBuildSelect(builder, LLVMBuildIsNotNull(builder, bits, ""), *base, tp_zeros(emitter), "");
}

static void sort_pairs(struct tp_emitter *emitter, const LLVMValueRef registers[MAX_REGISTERS],
                       uint32_t words_apart, LLVMValueRef words[2])
{
    uint32_t register_count = emitter->width / WORDS_PER_REGISTER;
    LLVMValueRef even = tp_join(emitter, (LLVMValueRef[]){registers[0], registers[2]}, register_count);
    LLVMValueRef odd = tp_join(emitter, (LLVMValueRef[]){registers[1], registers[3]}, register_count);
    for (uint32_t word = 0; word < 2; word++) {
        uint32_t sources[TP_LANES];
        for (uint32_t lane = 0; lane < emitter->width; lane++)
            sources[lane] = (lane & 2 ? emitter->width : 0) + lane / 4 * 4 + lane % 2 * words_apart + word;
        words[word] = tp_shuffle(emitter, even, odd, sources, emitter->width);
    }
}

void tp_gather_words(struct tp_emitter *emitter, const struct tp_access *access, uint32_t part,
                     LLVMValueRef words[2])
{
    uint32_t size_B = tp_ir_type_bits(access->type) / 8;
    struct gather gather = {.size_B = access->twin_distance_B ? 2 * size_B : size_B,
                            .scale_B = access->scale_B,
                            .register_count = emitter->width * size_B / REGISTER_B};
    LLVMValueRef base = access->base;
    LLVMValueRef offsets = access->offsets.part[part];
    if (access->masked)
        avoid_masked_lanes(emitter, access->mask.part[part], &base, &offsets);
    LLVMValueRef outputs = run_assembly(emitter, gather, base, offsets);

    LLVMValueRef registers[MAX_REGISTERS] = {0};
    for (uint32_t i = 0; i < gather.register_count; i++)
        registers[i] = LLVMBuildExtractValue(emitter->builder, outputs, i, "");
    bool is_pair = size_B > sizeof(uint32_t);
    words[0] = registers[0];
    if (is_pair)
        sort_pairs(emitter, registers,
                   (access->twin_distance_B ? access->twin_distance_B : size_B) / sizeof(uint32_t), words);
    LLVMTypeRef type = tp_part_type(emitter, is_pair ? TP_IR_I32 : access->type);
    for (uint32_t i = 0; i <= is_pair; i++) {
        words[i] = LLVMBuildBitCast(emitter->builder, words[i], type, "");
        if (access->masked)
            words[i] = tp_blend(emitter, access->mask.part[part], words[i], LLVMConstNull(type));
    }
}

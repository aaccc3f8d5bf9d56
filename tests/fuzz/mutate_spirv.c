/* Changes a module instruction by instruction. Changing bytes nearly always gets it refused at once. */
#include "fuzz.h"

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size_B, size_t capacity_B);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_B, size_t capacity_B, unsigned seed);

enum {
    HEADER_WORDS = 5,
    MAX_INSTRUCTIONS = 4096,
    NEARBY = 6,
};

enum change {
    CHANGE_BYTES,
    CHANGE_OPCODE,
    CHANGE_NUMBER,
    BORROW_OPERAND,
    BORROW_LIKE_OPERAND,
    REPEAT_INSTRUCTION,
    DROP_INSTRUCTION,
    CHANGE_COUNT,
};

struct module {
    uint32_t *instructions[MAX_INSTRUCTIONS];
    uint32_t count;
    unsigned seed;
};

static uint32_t below(struct module *module, uint32_t limit)
{
    return (uint32_t)rand_r(&module->seed) % limit;
}

static uint32_t length_of(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

/* One with an operand at `word`, and with the same opcode if `alike`; `instruction` itself failing that. */
static const uint32_t *find_lender(struct module *module, const uint32_t *instruction, uint32_t word,
                                   bool alike)
{
    for (uint32_t attempt = 0; attempt < module->count; attempt++) {
        const uint32_t *other = module->instructions[below(module, module->count)];
        if (word < length_of(other) && (!alike || (uint16_t)*other == (uint16_t)*instruction))
            return other;
    }
    return instruction;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_B, size_t capacity_B, unsigned seed)
{
    struct module module = {.seed = seed};
    uint32_t *words = (uint32_t *)(void *)data;
    size_t word_count = size_B / sizeof(*words);
    for (size_t at = HEADER_WORDS; at < word_count && module.count < MAX_INSTRUCTIONS;
         at += length_of(&words[at])) {
        if (length_of(&words[at]) == 0 || length_of(&words[at]) > word_count - at)
            break;
        if (length_of(&words[at]) > 1)
            module.instructions[module.count++] = &words[at];
    }
    enum change change = below(&module, CHANGE_COUNT);
    if (change == CHANGE_BYTES || module.count == 0)
        return LLVMFuzzerMutate(data, size_B, capacity_B);

    uint32_t *instruction = module.instructions[below(&module, module.count)];
    uint32_t word = 1 + below(&module, length_of(instruction) - 1);
    size_t length_B = length_of(instruction) * sizeof(*words);
    size_t rest_B = size_B - (size_t)(instruction - words) * sizeof(*words);
    if (change == CHANGE_OPCODE || change == CHANGE_NUMBER) {
        instruction[change == CHANGE_OPCODE ? 0 : word] += below(&module, 2 * NEARBY + 1) - NEARBY;
    } else if (change == BORROW_OPERAND || change == BORROW_LIKE_OPERAND) {
        instruction[word] = find_lender(&module, instruction, word, change == BORROW_LIKE_OPERAND)[word];
    } else if (change == DROP_INSTRUCTION) {
        memmove(instruction, instruction + length_of(instruction), rest_B - length_B);
        size_B -= length_B;
    } else if (size_B + length_B <= capacity_B) {
        memmove(instruction + length_of(instruction), instruction, rest_B);
        size_B += length_B;
    }
    return size_B;
}

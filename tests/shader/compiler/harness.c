/* What the compiler's tests share. They are one program, since linking LLVM is slow. */
#include "harness.h"

#include "shader/ir/evaluate.h"

#include <math.h>

static struct tp_compiler *compilers[TP_ISA_AVX512 + 1];
static struct tp_code *latest_code[TP_ISA_AVX512 + 1];
static struct tp_settings machine;

enum tp_isa best_isa(void)
{
    return machine.isa;
}

tp_shader_code compile(enum tp_isa isa, const struct tp_ir_function *function)
{
    if (!compilers[isa])
        compilers[isa] = tp_compiler_create(
            &(struct tp_settings){.isa = isa, .debug_flags = machine.debug_flags | 1 << TP_DEBUG_VALIDATE});
    assert_non_null(compilers[isa]);
    tp_code_cache_release(compilers[isa]->cache, latest_code[isa]);
    latest_code[isa] = tp_compile(compilers[isa], tp_ir_function_clone(function), "test");
    assert_non_null(latest_code[isa]);
    return tp_code_entry(latest_code[isa]);
}

struct tp_builder new_function(void)
{
    struct tp_ir_function *function = tp_ir_function_create();
    assert_non_null(function);
    return tp_builder_at_end(function);
}

/* SplitMix64 */
uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)((random_bits(state) >> 32) * limit >> 32);
}

uint64_t random_number(uint64_t *state, enum tp_ir_type type)
{
    /* The last two round wrongly to a half if they go through a float. */
    static const double reals[] = {0,
                                   0.5,
                                   1,
                                   1.5,
                                   2,
                                   2.5,
                                   127.5,
                                   128,
                                   255.5,
                                   256,
                                   32768,
                                   65504,
                                   65520,
                                   65536,
                                   0x1p23,
                                   0x1p31,
                                   0x1p32,
                                   0x1p63,
                                   0x1p64,
                                   0x1p-24,
                                   0x1p-140,
                                   INFINITY,
                                   NAN,
                                   0x1.0020000001p0,
                                   0x1.005fffffffp0};
    uint64_t mask = tp_ir_type_mask(type);
    uint64_t bits = random_bits(state);
    uint32_t kind = random_below(state, 4);
    if (kind == 0)
        return bits & mask;
    if (tp_ir_is_float(type)) {
        double number =
            kind == 1 ? reals[random_below(state, TP_COUNT_OF(reals))] : ldexp((double)(bits >> 11), -45);
        return tp_ir_from_double(type, bits & 1 ? -number : number);
    }
    if (kind == 1)
        return ((UINT64_C(1) << random_below(state, tp_ir_type_bits(type))) - (bits & 1)) & mask;
    return (kind == 2 ? bits % 5 - 2 : bits >> random_below(state, 64)) & mask;
}

int main(void)
{
    if (!tp_settings_read(&machine))
        return 1;
    int failures = run_operation_tests() + run_memory_tests() + run_lane_tests() + run_flow_tests() +
                   run_pass_tests() + run_cache_tests();
    FOR_EACH_ISA (isa)
        tp_compiler_destroy(compilers[isa]);
    return failures != 0;
}

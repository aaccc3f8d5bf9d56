/* Compiles hand-built IR for every instruction set that this machine has. */
#pragma once

#include "shader/compiler.h"
#include "shader/ir/builder.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The widest instruction set that the machine has. */
enum tp_isa best_isa(void);
#define FOR_EACH_ISA(isa) for (enum tp_isa isa = TP_ISA_BASELINE; (isa) <= best_isa(); (isa)++)

/* Optimises and compiles a copy, with every check on. The code lasts until the next call. */
tp_shader_code compile(enum tp_isa isa, const struct tp_ir_function *function);
struct tp_builder new_function(void);

/* Seeded, and the same everywhere. */
uint64_t random_bits(uint64_t *state);
uint32_t random_below(uint64_t *state, uint32_t limit);
/* Often one of the values that operations get wrong. */
uint64_t random_number(uint64_t *state, enum tp_ir_type type);

int run_operation_tests(void);
int run_memory_tests(void);
int run_lane_tests(void);
int run_flow_tests(void);
int run_pass_tests(void);
int run_cache_tests(void);

/* Arenas: alignment, separation, reuse and failure. */
#include "util/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    PIECE_COUNT = 200,
    ALIGNMENT_B = 16
};

/* From nothing to more than the largest block, in no order. */
static size_t size_of_piece(size_t index)
{
    return index == PIECE_COUNT / 2 ? 3 << 20 : index * index * 7919 % 9973;
}

static void allocate_pieces(struct tp_arena *arena, uint8_t *pieces[PIECE_COUNT])
{
    for (size_t index = 0; index < PIECE_COUNT; index++) {
        pieces[index] = tp_arena_allocate(arena, size_of_piece(index));
        assert_non_null(pieces[index]);
        assert_int_equal((uintptr_t)pieces[index] % ALIGNMENT_B, 0);
        memset(pieces[index], (int)index, size_of_piece(index));
    }
}

static void pieces_are_aligned_and_apart(void **state)
{
    struct tp_arena arena = {0};
    uint8_t *pieces[PIECE_COUNT];
    allocate_pieces(&arena, pieces);
    for (size_t index = 0; index < PIECE_COUNT; index++) {
        for (size_t offset_B = 0; offset_B < size_of_piece(index); offset_B++)
            assert_int_equal(pieces[index][offset_B], index);
    }
    tp_arena_free(&arena);
}

static void the_same_work_gets_the_same_memory_after_a_reset(void **state)
{
    struct tp_arena arena = {0};
    uint8_t *first[PIECE_COUNT];
    uint8_t *second[PIECE_COUNT];
    allocate_pieces(&arena, first);
    tp_arena_reset(&arena);
    allocate_pieces(&arena, second);
    assert_memory_equal((void *)first, (void *)second, sizeof(first));

    tp_arena_reset(&arena);
    static const uint8_t zeros[1000];
    assert_memory_equal(tp_arena_zeroed(&arena, sizeof(zeros)), zeros, sizeof(zeros));
    tp_arena_free(&arena);
}

static void a_failure_is_remembered_until_a_reset(void **state)
{
    struct tp_arena arena = {0};
    assert_null(tp_arena_allocate(&arena, SIZE_MAX));
    assert_string_equal(tp_arena_copy(&arena, "text", sizeof("text")), "text");
    assert_true(arena.failed);
    tp_arena_reset(&arena);
    assert_false(arena.failed);
    tp_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_aligned_and_apart),
        cmocka_unit_test(the_same_work_gets_the_same_memory_after_a_reset),
        cmocka_unit_test(a_failure_is_remembered_until_a_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

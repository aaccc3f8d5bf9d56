/* Large stores, in a program whose allocator is as strict as Chromium's. */
#include "scene.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ALIGNMENT_B (1 << 20)
#define PIECE_B (3 << 20)
#define PIECE_COUNT 10

/* The linker sends the calls of aligned_alloc here. */
void *strict_aligned_alloc(size_t alignment_B, size_t size_B) __asm__("__wrap_aligned_alloc");
void *real_aligned_alloc(size_t alignment_B, size_t size_B) __asm__("__real_aligned_alloc");

void *strict_aligned_alloc(size_t alignment_B, size_t size_B)
{
    assert_in_range(alignment_B, 1, MAX_ALIGNMENT_B);
    return real_aligned_alloc(alignment_B, size_B);
}

static void test_an_heir_keeps_all_of_a_large_store(void **state)
{
    struct tp_store first;
    struct tp_store heir;
    tp_store_init(&first);
    tp_store_init(&heir);
    struct tp_store_cursor cursor = {.store = &first};
    uint8_t *pieces[PIECE_COUNT];
    for (size_t index = 0; index < PIECE_COUNT; index++) {
        pieces[index] = tp_store_allocate(&cursor, PIECE_B);
        assert_non_null(pieces[index]);
        memset(pieces[index], (int)index, PIECE_B);
    }
    const uint64_t size_B = first.in_memory_B;
    assert_int_equal(tp_store_hand_over(&first, &heir), size_B);
    assert_int_equal(first.in_memory_B, 0);
    tp_store_free(&first);
    for (size_t index = 0; index < PIECE_COUNT; index++)
        assert_int_equal(pieces[index][0] + pieces[index][PIECE_B - 1], 2 * index);
    tp_store_free(&heir);
    assert_int_equal(heir.in_memory_B, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_an_heir_keeps_all_of_a_large_store)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

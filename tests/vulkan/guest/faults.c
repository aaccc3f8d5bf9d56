/* What the linker puts in place of the allocation functions in the driver's own objects. */
#include "faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MAX_LIVE 65536
#define WRAPS(name) __asm__("__wrap_" #name)

void *failing_malloc(size_t size_B) WRAPS(malloc);
void *failing_calloc(size_t count, size_t size_B) WRAPS(calloc);
void *failing_realloc(void *block, size_t size_B) WRAPS(realloc);
void *failing_aligned_alloc(size_t alignment_B, size_t size_B) WRAPS(aligned_alloc);
void counting_free(void *block) WRAPS(free);
void *failing_mmap(void *address, size_t size_B, int protection, int flags, int file, off_t offset_B)
    WRAPS(mmap64);
int counting_munmap(void *address, size_t size_B) WRAPS(munmap);
int failing_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                           void *argument) WRAPS(pthread_create);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t call_count;
static uint64_t first_failure = UINT64_MAX;
static uint64_t last_failure;
static uint32_t live_block_count;
static uintptr_t live_blocks[MAX_LIVE];

static bool may_allocate(void)
{
    pthread_mutex_lock(&mutex);
    bool fails = call_count >= first_failure && call_count <= last_failure;
    call_count++;
    pthread_mutex_unlock(&mutex);
    if (fails)
        errno = ENOMEM;
    return !fails;
}

static void *remember(void *block)
{
    pthread_mutex_lock(&mutex);
    if (block && live_block_count < MAX_LIVE)
        live_blocks[live_block_count++] = (uintptr_t)block;
    pthread_mutex_unlock(&mutex);
    return block;
}

/* Blocks that a library made for the driver are not in the list. */
static void forget(uintptr_t block)
{
    pthread_mutex_lock(&mutex);
    for (uint32_t i = live_block_count; i-- > 0;) {
        if (live_blocks[i] == block) {
            live_blocks[i] = live_blocks[--live_block_count];
            break;
        }
    }
    pthread_mutex_unlock(&mutex);
}

void *failing_malloc(size_t size_B)
{
    return may_allocate() ? remember(malloc(size_B)) : NULL;
}

void *failing_calloc(size_t count, size_t size_B)
{
    return may_allocate() ? remember(calloc(count, size_B)) : NULL;
}

void *failing_realloc(void *block, size_t size_B)
{
    if (!may_allocate())
        return NULL;
    forget((uintptr_t)block);
    return remember(realloc(block, size_B));
}

void *failing_aligned_alloc(size_t alignment_B, size_t size_B)
{
    return may_allocate() ? remember(aligned_alloc(alignment_B, size_B)) : NULL;
}

void counting_free(void *block)
{
    forget((uintptr_t)block);
    free(block);
}

void *failing_mmap(void *address, size_t size_B, int protection, int flags, int file, off_t offset_B)
{
    void *mapping = may_allocate() ? mmap(address, size_B, protection, flags, file, offset_B) : MAP_FAILED;
    return mapping == MAP_FAILED ? mapping : remember(mapping);
}

int counting_munmap(void *address, size_t size_B)
{
    forget((uintptr_t)address);
    return munmap(address, size_B);
}

int failing_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                           void *argument)
{
    return may_allocate() ? pthread_create(thread, attributes, run, argument) : EAGAIN;
}

static void arm(uint64_t number, bool all_later)
{
    call_count = 0;
    first_failure = number;
    last_failure = all_later ? UINT64_MAX : number;
}

static bool has_failed(void)
{
    return call_count > first_failure;
}

static uint32_t live_count(void)
{
    return live_block_count;
}

__attribute__((visibility("default"))) const struct faults vk_icd_faults = {arm, has_failed, live_count};

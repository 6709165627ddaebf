#include "base/pool.h"

#include "base/context.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

typedef struct ppr_block {
    alignas(max_align_t) struct ppr_block *previous;
    struct ppr_block *next;
    size_t bytes; /* With this header. */
} ppr_block;

static ppr_block *block_of(const void *memory) {
    return (ppr_block *)memory - 1;
}

size_t ppr_times(size_t a, size_t b) {
    size_t product = 0;
    return ckd_mul(&product, a, b) ? SIZE_MAX : product;
}

/* Large tables are read at random, which is far quicker with the processor's large pages. */
static void *on_large_pages(void *memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr size_t PAGE = 2U << 20U;
    if (memory != nullptr && bytes >= 2 * PAGE) {
        const size_t skipped = -(uintptr_t)memory % PAGE;
        (void)madvise((char *)memory + skipped, (bytes - skipped) / PAGE * PAGE, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

static void *take_zeroed(const ppr_context_options *options, size_t bytes) {
    if (options->allocate == nullptr) {
        return on_large_pages(calloc(1, bytes), bytes);
    }
    void *memory = options->allocate(options->user, bytes);
    return memory != nullptr ? memset(memory, 0, bytes) : nullptr;
}

ppr_status ppr_context_allocate(ppr_context *context, size_t count, size_t size, void **memory) {
    REQUIRE(context, context);
    REQUIRE(context, memory);
    if (ppr_times(count, size) > SIZE_MAX / 4) {
        return FAIL(context, PPR_ERROR_LIMIT, "%zu items of %zu bytes cannot be addressed", count,
                    size);
    }
    const size_t bytes = count * size + sizeof(ppr_block);
    ppr_context *root = context->root;
    const size_t held = atomic_fetch_add_explicit(&root->bytes, bytes, memory_order_relaxed);
    const bool allowed = held + bytes <= root->options.memory_ceiling;
    ppr_block *block = allowed ? take_zeroed(&root->options, bytes) : nullptr;
    if (block != nullptr) {
        block->bytes = bytes;
        *memory = block + 1;
        return PPR_OK;
    }
    atomic_fetch_sub_explicit(&root->bytes, bytes, memory_order_relaxed);
    if (allowed) {
        return FAIL(context, PPR_ERROR_MEMORY, "out of memory: %zu more bytes were needed", bytes);
    }
    return FAIL(context, PPR_ERROR_LIMIT,
                "at least %zu bytes are needed, and the memory ceiling is %" PRIu64, held + bytes,
                root->options.memory_ceiling);
}

void ppr_context_deallocate(ppr_context *context, void *memory) {
    if (context == nullptr || memory == nullptr) {
        return;
    }
    ppr_block *block = block_of(memory);
    const ppr_context_options *options = &context->root->options;
    atomic_fetch_sub_explicit(&context->root->bytes, block->bytes, memory_order_relaxed);
    if (options->allocate == nullptr) {
        free(block);
    } else if (options->deallocate != nullptr) {
        options->deallocate(options->user, block, block->bytes);
    }
}

uint64_t ppr_context_memory(const ppr_context *context) {
    return context != nullptr ? atomic_load(&context->root->bytes) : 0;
}

void *ppr_pool_take(ppr_pool *pool, size_t count, size_t size) {
    void *memory = nullptr;
    if (pool->status == PPR_OK) {
        pool->status = ppr_context_allocate(pool->ctx, count, size, &memory);
    }
    if (memory == nullptr) {
        return nullptr;
    }
    ppr_block *block = block_of(memory);
    block->next = pool->first;
    if (pool->first != nullptr) {
        pool->first->previous = block;
    }
    pool->first = block;
    return memory;
}

void *ppr_pool_copy(ppr_pool *pool, const void *items, size_t count, size_t size) {
    void *copy = ppr_pool_take(pool, count, size);
    return copy != nullptr && count > 0 ? memcpy(copy, items, count * size) : copy;
}

char *ppr_pool_string(ppr_pool *pool, const char *text, size_t length) {
    char *copy = NEW(pool, char, length + 1);
    return copy != nullptr && length > 0 ? memcpy(copy, text, length) : copy;
}

ppr_status ppr_pool_grow(ppr_pool *pool, void *address, size_t count, size_t size) {
    void *old = nullptr;
    memcpy((void *)&old, address, sizeof old);
    const size_t held = old != nullptr ? block_of(old)->bytes - sizeof(ppr_block) : 0;
    if (old != nullptr && ppr_times(count, size) <= held) {
        return PPR_OK;
    }
    const size_t doubled = 2 * (held / size);
    void *grown = ppr_pool_take(pool, count > doubled ? count : doubled, size);
    if (grown == nullptr) {
        return ppr_pool_check(pool);
    }
    if (old != nullptr) {
        memcpy(grown, old, held);
        ppr_pool_release(pool, old);
    }
    memcpy(address, (const void *)&grown, sizeof grown);
    return PPR_OK;
}

void ppr_pool_release(ppr_pool *pool, const void *memory) {
    if (memory == nullptr) {
        return;
    }
    ppr_block *block = block_of(memory);
    *(block->previous != nullptr ? &block->previous->next : &pool->first) = block->next;
    if (block->next != nullptr) {
        block->next->previous = block->previous;
    }
    ppr_context_deallocate(pool->ctx, block + 1);
}

void ppr_pool_clear(ppr_pool *pool) {
    ppr_context *ctx = pool->ctx;
    ppr_block *block = pool->first;
    pool->first = nullptr;
    pool->status = PPR_OK;
    while (block != nullptr) {
        ppr_block *next = block->next;
        ppr_context_deallocate(ctx, block + 1);
        block = next;
    }
}

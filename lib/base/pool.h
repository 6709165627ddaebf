/* Memory. Every allocation belongs to a pool, and a pool is freed at once: a handle has one for
 * all it owns, and a function makes one for its scratch space. */
#pragma once

#include "base/error.h"

typedef struct ppr_pool {
    ppr_context *ctx;
    struct ppr_block *first;
    ppr_status status; /* The first failure since the last check. */
} ppr_pool;

/* Zeroed memory, or null on failure; never null otherwise, even for no items. After a failure all
 * further requests fail too, so that several can be followed by one ppr_pool_check(). */
[[nodiscard]] void *ppr_pool_take(ppr_pool *pool, size_t count, size_t size);
#define NEW(pool, type, count) ((type *)ppr_pool_take(pool, count, sizeof(type)))

/* As ppr_pool_take(), filled from `items`. */
[[nodiscard]] void *ppr_pool_copy(ppr_pool *pool, const void *items, size_t count, size_t size);
#define COPY(pool, items, count)                                                                   \
    ((typeof_unqual(*(items)) *)ppr_pool_copy(pool, (const void *)(items), count, sizeof *(items)))

/* A terminated copy of `length` bytes. */
[[nodiscard]] char *ppr_pool_string(ppr_pool *pool, const char *text, size_t length);

/* Returns the pending failure, if any, and makes the pool usable again. */
[[nodiscard]] static inline ppr_status ppr_pool_check(ppr_pool *pool) {
    const ppr_status status = pool->status;
    pool->status = PPR_OK;
    return status;
}

/* Makes the array at *address, which is null or from this pool, hold at least `count` items. It
 * keeps its contents, at least doubles when it moves, and is left as it was on failure. New room
 * is zeroed. The pool remembers the capacity. */
[[nodiscard]] ppr_status ppr_pool_grow(ppr_pool *pool, void *address, size_t count, size_t size);
#define GROW(pool, array, count) ppr_pool_grow(pool, (void *)&(array), count, sizeof *(array))

/* Frees one allocation early. Null is fine. */
void ppr_pool_release(ppr_pool *pool, const void *memory);

/* Frees everything. The pool may itself live in one of its allocations. */
void ppr_pool_clear(ppr_pool *pool);

/* a * b, or SIZE_MAX if that overflows, which any allocation then refuses. */
size_t ppr_times(size_t a, size_t b);

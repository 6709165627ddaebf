#include "transfer/store.h"

#include "base/handle.h"

#include <inttypes.h>
#include <string.h>

static ppr_array *find(const ppr_store *store, const char *name) {
    for (uint32_t i = 0; i < store->count; i++) {
        if (strcmp(store->arrays[i].name, name) == 0) {
            return &store->arrays[i];
        }
    }
    return nullptr;
}

/* A count too large for this machine becomes one that any allocation refuses. */
static size_t narrow(uint64_t count) {
    return count < SIZE_MAX ? (size_t)count : SIZE_MAX;
}

static ppr_status set_length(ppr_pool *pool, ppr_array *array, uint64_t count) {
    const bool indices = array->type == PPR_ARRAY_INDICES;
    const size_t size = indices ? sizeof(uint32_t) : sizeof(double);
    const bool fresh = array->items == nullptr;
    TRY(ppr_pool_grow(pool, (void *)&array->items, narrow(count), size));
    /* New memory is zeroed already, and leaving it untouched keeps a large, sparse table cheap. */
    if (count > array->count && (indices || !fresh)) {
        memset((char *)array->items + array->count * size, indices ? 0xFF : 0,
               (count - array->count) * size);
    }
    array->count = count;
    return PPR_OK;
}

ppr_status ppr_store_array(ppr_store *store, const char *name, ppr_array_type type, uint64_t count,
                           ppr_array **array) {
    REQUIRE(nullptr, store);
    ppr_context *ctx = store->pool->ctx;
    REQUIRE(ctx, name);
    *array = find(store, name);
    if (*array != nullptr) {
        if ((*array)->type != type || (*array)->count != count) {
            return FAIL(ctx, PPR_ERROR_FORMAT,
                        "the array '%s' is not of the type and length (%" PRIu64 ") expected", name,
                        count);
        }
        return PPR_OK;
    }
    ppr_array made = {.type = type};
    TRY(ppr_check_limit(ctx, "bytes in an array's name", strlen(name), sizeof made.name - 1));
    memcpy(made.name, name, strlen(name) + 1);
    TRY(GROW(store->pool, store->arrays, store->count < 4 ? 4 : store->count + 1));
    TRY(set_length(store->pool, &made, count));
    *array = &store->arrays[store->count++];
    **array = made;
    return PPR_OK;
}

static ppr_status numbers(ppr_store *store, const char *name, ppr_array_type type, uint64_t count,
                          double **items) {
    ppr_array *array = nullptr;
    TRY(ppr_store_array(store, name, type, count, &array));
    REQUIRE(store->pool->ctx, items);
    *items = array->items;
    return PPR_OK;
}

ppr_status ppr_store_doubles(ppr_store *store, const char *name, uint64_t count, double **array) {
    return numbers(store, name, PPR_ARRAY_DOUBLES, count, array);
}

ppr_status ppr_store_table(ppr_store *store, const char *name, double **table) {
    REQUIRE(nullptr, store);
    return numbers(store, name, PPR_ARRAY_TABLE, store->pairs, table);
}

ppr_status ppr_store_indices(ppr_store *store, const char *name, uint64_t count, uint32_t bound,
                             uint32_t **array) {
    ppr_array *found = nullptr;
    TRY(ppr_store_array(store, name, PPR_ARRAY_INDICES, count, &found));
    REQUIRE(store->pool->ctx, array);
    uint32_t *items = found->items;
    for (size_t i = 0; i < count; i++) {
        if (items[i] >= bound && items[i] != PPR_NONE) {
            return FAIL(store->pool->ctx, PPR_ERROR_FORMAT,
                        "item %zu of the array '%s' is %u; it must be below %u", i, name, items[i],
                        bound);
        }
    }
    *array = items;
    return PPR_OK;
}

uint64_t ppr_store_length(const ppr_store *store, const char *name) {
    const ppr_array *array = store != nullptr && name != nullptr ? find(store, name) : nullptr;
    return array != nullptr ? array->count : 0;
}

ppr_status ppr_store_resize(ppr_store *store, const char *name, uint64_t count) {
    REQUIRE(nullptr, store);
    REQUIRE(store->pool->ctx, name);
    ppr_array *array = find(store, name);
    if (array == nullptr || array->type == PPR_ARRAY_TABLE) {
        return INVALID(store->pool->ctx, "there is no array '%s' that can be resized", name);
    }
    return set_length(store->pool, array, count);
}

ppr_status ppr_store_scratch(ppr_store *store, uint64_t count, size_t size, void **memory) {
    REQUIRE(nullptr, store);
    REQUIRE(store->pool->ctx, memory);
    *memory = ppr_pool_take(store->pool, narrow(count), size);
    return ppr_pool_check(store->pool);
}

ppr_status ppr_store_keep_partitions(ppr_store *store, const ppr_partitions *partitions) {
    REQUIRE(nullptr, store);
    if (!store->building) {
        return FAIL(store->pool->ctx, PPR_ERROR_ORDER, "partitions can be kept only in `build`");
    }
    const ppr_partitions *old = store->partitions;
    store->partitions = ppr_retain(partitions);
    ppr_release(old);
    return PPR_OK;
}

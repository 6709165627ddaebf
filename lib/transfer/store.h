/* The insides of a store: the named arrays in which a method keeps all that it knows. */
#pragma once

#include "base/pool.h"

#include <ppr/method.h>

typedef enum ppr_array_type : uint8_t {
    PPR_ARRAY_DOUBLES,
    PPR_ARRAY_INDICES,
    PPR_ARRAY_TABLE, /* Doubles, one for each pair, that belong to the learner's task. */
} ppr_array_type;

typedef struct ppr_array {
    void *items;
    size_t count;
    char name[31];
    ppr_array_type type;
} ppr_array;

struct ppr_store {
    ppr_pool *pool; /* Its owner's. */
    ppr_array *arrays;
    uint32_t count;
    size_t pairs;
    bool building; /* Only a library that is being built takes partitions. */
    const ppr_partitions *partitions;
    struct ppr_shared_rows *rows; /* A learner's hold on its context's work space, or null. */
};

/* Finds an array, which must have this type and length, or else makes it. */
[[nodiscard]] ppr_status ppr_store_array(ppr_store *store, const char *name, ppr_array_type type,
                                         uint64_t count, ppr_array **array);

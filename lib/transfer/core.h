/* The core partial-policy library: Algorithms 3 and 5 of the paper. */
#pragma once

#include <ppr/method.h>

/* For each leaf of each partition's tree, a few policies over that partition's states. */
typedef struct ppr_core {
    uint32_t partitions;
    uint32_t *first_state;   /* Partition p has states[first_state[p]] up to first_state[p + 1]. */
    uint32_t *states;        /* In rising order within each partition. */
    uint32_t *rank;          /* Each state's place in its partition. */
    uint32_t *first_leaf;    /* For each partition, and one more. */
    uint32_t *first_policy;  /* For each leaf, and one more. */
    const uint32_t **policy; /* Each one's action by rank, PPR_NONE where it is no expert. */
} ppr_core;

/* Keeps the partitions and their core policies in the library's store. */
[[nodiscard]] ppr_status ppr_core_build(const ppr_agent *agent, ppr_tasks *sources,
                                        const ppr_partitions *partitions, double theta);

/* Reads them back. */
[[nodiscard]] ppr_status ppr_core_open(const ppr_agent *agent, ppr_core *core);

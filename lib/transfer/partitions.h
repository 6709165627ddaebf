/* The insides of a partition set. Each state has a tree, and each tree belongs to a partition. */
#pragma once

#include "mdp/domain.h"
#include "tree/tree.h"

#include <ppr/partitions.h>

struct ppr_partitions {
    ppr_handle handle;
    const ppr_domain *domain; /* With no dynamics. */
    const ppr_variables *features;
    uint32_t *tree_of;      /* For each state. */
    const ppr_tree **trees; /* Each is kept alive. Those of one partition have equal splits. */
    uint32_t *partition_of; /* For each tree. */
    uint32_t tree_count;
    uint32_t count;
    uint32_t uncovered; /* The partition of the states that an expert left out, or PPR_NONE. */
};

/* Makes a set with no trees yet. */
[[nodiscard]] ppr_status ppr_partitions_new(ppr_context *ctx, const ppr_domain *domain,
                                            const ppr_variables *features, ppr_partitions **set);

/* Appends a tree, and keeps it alive. `partition` is one that there is, or the next. */
[[nodiscard]] ppr_status ppr_partitions_add(ppr_partitions *set, const ppr_tree *tree,
                                            uint32_t partition);

/* What the set's trees are about. */
ppr_tree_words ppr_partitions_words(const ppr_partitions *set);

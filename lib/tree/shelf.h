/* A list of distinct trees that can be searched. It does not own them. */
#pragma once

#include "tree/tree.h"

typedef struct ppr_shelf {
    const ppr_tree **items;
    uint32_t *slots; /* Open addressing: an index + 1, or 0. */
    uint32_t count;
    uint32_t mask;
    bool by_splits; /* Trees are the same by ppr_tree_equal(), not by ppr_tree_identical(). */
} ppr_shelf;

/* Sets *index to the tree that is the same as `tree`, adding it if there is none. */
[[nodiscard]] ppr_status ppr_shelf_intern(ppr_pool *pool, ppr_shelf *shelf, const ppr_tree *tree,
                                          uint32_t *index);

/* Lets go of every tree on the shelf, for whoever does own them. */
void ppr_shelf_release(const ppr_shelf *shelf);

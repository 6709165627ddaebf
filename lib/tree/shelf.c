#include "tree/shelf.h"

static uint64_t hash_of(const ppr_shelf *shelf, const ppr_tree *tree) {
    return shelf->by_splits ? tree->split_hash : tree->whole_hash;
}

/* The slot that has the same tree, or else the empty one where it belongs. */
static uint32_t *slot_for(const ppr_shelf *shelf, const ppr_tree *tree) {
    const uint64_t hash = hash_of(shelf, tree);
    for (uint64_t at = hash;; at++) {
        uint32_t *slot = &shelf->slots[at & shelf->mask];
        const ppr_tree *other = *slot != 0 ? shelf->items[*slot - 1] : tree;
        if (other == tree ||
            (hash_of(shelf, other) == hash &&
             (shelf->by_splits ? ppr_tree_equal(tree, other) : ppr_tree_identical(tree, other)))) {
            return slot;
        }
    }
}

static ppr_status make_room(ppr_pool *pool, ppr_shelf *shelf) {
    const uint32_t mask = shelf->mask > 0 ? 4 * shelf->mask + 3 : 15;
    TRY(ppr_pool_grow(pool, (void *)&shelf->items, mask / 2 + 1, sizeof(const ppr_tree *)));
    uint32_t *slots = NEW(pool, uint32_t, mask + 1ULL);
    TRY(ppr_pool_check(pool));
    ppr_pool_release(pool, shelf->slots);
    shelf->slots = slots;
    shelf->mask = mask;
    for (uint32_t i = 0; i < shelf->count; i++) {
        *slot_for(shelf, shelf->items[i]) = i + 1;
    }
    return PPR_OK;
}

ppr_status ppr_shelf_intern(ppr_pool *pool, ppr_shelf *shelf, const ppr_tree *tree,
                            uint32_t *index) {
    if (2 * shelf->count >= shelf->mask) {
        TRY(make_room(pool, shelf));
    }
    uint32_t *slot = slot_for(shelf, tree);
    if (*slot == 0) {
        shelf->items[shelf->count++] = tree;
        *slot = shelf->count;
    }
    *index = *slot - 1;
    return PPR_OK;
}

void ppr_shelf_release(const ppr_shelf *shelf) {
    for (uint32_t i = 0; i < shelf->count; i++) {
        ppr_release(shelf->items[i]);
    }
}

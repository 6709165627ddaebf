/* The partition set handle. */
#include "transfer/partitions.h"

static void finish(void *self) {
    const ppr_partitions *set = self;
    for (uint32_t i = 0; i < set->tree_count; i++) {
        ppr_release(set->trees[i]);
    }
    ppr_release(set->domain);
    ppr_release(set->features);
}

ppr_status ppr_partitions_new(ppr_context *ctx, const ppr_domain *domain,
                              const ppr_variables *features, ppr_partitions **set) {
    ppr_partitions *made = nullptr;
    TRY(NEW_HANDLE(ctx, made, finish));
    made->domain = ppr_retain(domain->bare);
    made->features = ppr_retain(features);
    made->uncovered = PPR_NONE;
    made->tree_of = NEW(&made->handle.pool, uint32_t, domain->states);
    return HAND_OVER(ppr_pool_check(&made->handle.pool), made, set);
}

ppr_status ppr_partitions_add(ppr_partitions *set, const ppr_tree *tree, uint32_t partition) {
    ppr_pool *pool = &set->handle.pool;
    TRY(ppr_pool_grow(pool, (void *)&set->trees, set->tree_count + 1, sizeof(const ppr_tree *)));
    TRY(GROW(pool, set->partition_of, set->tree_count + 1));
    set->trees[set->tree_count] = ppr_retain(tree);
    set->partition_of[set->tree_count++] = partition;
    set->count += partition == set->count;
    return PPR_OK;
}

ppr_tree_words ppr_partitions_words(const ppr_partitions *set) {
    return (ppr_tree_words){.features = set->features,
                            .classes = &set->domain->action_names,
                            .owner = set->domain,
                            .of_sources = true};
}

static ppr_status cut_trees(ppr_pool *scratch, const ppr_partitions *from, uint32_t height,
                            ppr_partitions *set) {
    uint32_t *queue = nullptr;
    for (uint32_t i = 0; i < from->tree_count; i++) {
        const ppr_tree *whole = from->trees[i];
        ppr_tree *cut = nullptr;
        if (whole->parts.nodes[whole->parts.node_count - 1].depth > height) {
            TRY(GROW(scratch, queue, whole->parts.node_count));
            TRY(ppr_tree_pack(scratch->ctx, &whole->words, &whole->parts, height, queue, &cut));
        }
        const ppr_status status =
            ppr_partitions_add(set, cut != nullptr ? cut : whole, from->partition_of[i]);
        ppr_release(cut);
        TRY(status);
    }
    for (uint32_t state = 0; state < from->domain->states; state++) {
        set->tree_of[state] = from->tree_of[state];
    }
    set->uncovered = from->uncovered;
    return PPR_OK;
}

ppr_status ppr_partitions_cut(ppr_context *context, const ppr_partitions *partitions,
                              uint32_t height, ppr_partitions **cut) {
    REQUIRE(context, context);
    REQUIRE(context, partitions);
    REQUIRE(context, cut);
    ppr_partitions *set = nullptr;
    TRY(ppr_partitions_new(context, partitions->domain, partitions->features, &set));
    ppr_pool scratch = {.ctx = context};
    const ppr_status status = cut_trees(&scratch, partitions, height, set);
    ppr_pool_clear(&scratch);
    return HAND_OVER(status, set, cut);
}

void ppr_partitions_free(ppr_partitions *partitions) {
    ppr_release(partitions);
}

static bool has_state(const ppr_partitions *set, uint32_t state) {
    return set != nullptr && state < set->domain->states;
}

uint32_t ppr_partitions_count(const ppr_partitions *partitions) {
    return partitions != nullptr ? partitions->count : 0;
}

uint32_t ppr_partitions_of(const ppr_partitions *partitions, uint32_t state) {
    return has_state(partitions, state) ? partitions->partition_of[partitions->tree_of[state]]
                                        : PPR_NONE;
}

const ppr_tree *ppr_partitions_tree(const ppr_partitions *partitions, uint32_t state) {
    return has_state(partitions, state) ? partitions->trees[partitions->tree_of[state]] : nullptr;
}

double ppr_partitions_firmness(const ppr_partitions *partitions, uint32_t state, uint32_t leaf) {
    const ppr_tree *tree = ppr_partitions_tree(partitions, state);
    if (leaf >= ppr_tree_leaves(tree) || tree->parts.rules == nullptr) {
        return 0;
    }
    return tree->parts.rules[tree->leaf_nodes[leaf]].firmness;
}

ppr_status ppr_partitions_uncovered(ppr_context *context, const ppr_partitions *partitions,
                                    uint32_t *states, size_t capacity, size_t *needed) {
    REQUIRE(context, partitions);
    size_t count = 0;
    for (uint32_t state = 0; state < partitions->domain->states; state++) {
        if (ppr_partitions_of(partitions, state) == partitions->uncovered &&
            !ppr_is_terminal(partitions->domain, state)) {
            if (states != nullptr && count < capacity) {
                states[count] = state;
            }
            count++;
        }
    }
    return ppr_check_room(context, count, capacity, needed);
}

const ppr_domain *ppr_partitions_domain(const ppr_partitions *partitions) {
    return partitions != nullptr ? partitions->domain : nullptr;
}

const ppr_variables *ppr_partitions_variables(const ppr_partitions *partitions) {
    return partitions != nullptr ? partitions->features : nullptr;
}

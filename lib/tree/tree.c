/* The tree handle. */
#include "tree/tree.h"

#include "base/hash.h"

#include <string.h>

static void finish(void *self) {
    const ppr_tree *tree = self;
    ppr_release(tree->words.features);
    ppr_release(tree->words.owner);
}

/* Lists the draft's nodes breadth first, and counts what they need. */
static ppr_tree_parts measure(const ppr_tree_parts *draft, uint32_t height, uint32_t *queue) {
    ppr_tree_parts size = {.node_count = 1};
    uint32_t depth = 0;
    uint32_t level_end = 1;
    queue[0] = 0;
    for (uint32_t i = 0; i < size.node_count; i++) {
        if (i == level_end) {
            depth++;
            level_end = size.node_count;
        }
        const ppr_node *node = &draft->nodes[queue[i]];
        size.portion_count += node->portions;
        size.term_count += draft->rules != nullptr ? draft->rules[queue[i]].terms : 0;
        for (uint32_t branch = 0; depth < height && branch < node->branches; branch++) {
            queue[size.node_count++] = node->first + branch;
        }
    }
    return size;
}

static void copy_rules(ppr_tree_parts *parts, const ppr_tree_parts *draft, const uint32_t *queue) {
    uint32_t used = 0;
    for (uint32_t i = 0; i < parts->node_count; i++) {
        const ppr_rule *rule = &draft->rules[queue[i]];
        parts->rules[i] = (ppr_rule){rule->firmness, used, rule->terms};
        for (uint32_t term = 0; term < rule->terms; term++) {
            parts->terms[used++] = draft->terms[rule->first_term + term];
        }
    }
}

static void copy_nodes(ppr_tree_parts *parts, const ppr_tree_parts *draft, uint32_t height,
                       const uint32_t *queue) {
    uint32_t children = 1;
    uint32_t portions = 0;
    parts->nodes[0].parent = PPR_NONE;
    for (uint32_t i = 0; i < parts->node_count; i++) {
        const ppr_node *from = &draft->nodes[queue[i]];
        ppr_node *node = &parts->nodes[i];
        const bool leaf = from->branches == 0 || node->depth == height;
        node->threshold = leaf ? 0 : from->threshold;
        node->weight = from->weight;
        node->feature = leaf ? PPR_NONE : from->feature;
        node->branches = leaf ? 0 : from->branches;
        node->first = children;
        node->label = from->label;
        node->first_portion = portions;
        node->portions = from->portions;
        for (uint32_t portion = 0; portion < from->portions; portion++) {
            parts->portions[portions++] = draft->portions[from->first_portion + portion];
        }
        for (; children < node->first + node->branches; children++) {
            parts->nodes[children].parent = i;
            parts->nodes[children].depth = node->depth + 1;
        }
    }
}

/* The order of printing fixes a tree's shape, so its splits in that order are a canonical form. */
static void number_and_hash(ppr_tree *tree) {
    uint64_t hash = 0;
    for (uint32_t at = 0; at != PPR_NONE; at = ppr_tree_next(tree, at, true)) {
        ppr_node *node = &tree->parts.nodes[at];
        if (node->branches == 0) {
            node->first = tree->leaf_count;
            tree->leaf_nodes[tree->leaf_count++] = at;
        }
        uint64_t bits = 0;
        memcpy(&bits, &node->threshold, sizeof bits);
        hash = (hash ^ bits ^ node->feature) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32U;
    }
    const ppr_tree_parts *parts = &tree->parts;
    const char *end = (const char *)tree->leaf_nodes;
    tree->split_hash = hash;
    tree->whole_hash = ppr_hash(parts->nodes, (size_t)(end - (const char *)parts->nodes), 0);
}

ppr_status ppr_tree_pack(ppr_context *ctx, const ppr_tree_words *words, const ppr_tree_parts *draft,
                         uint32_t height, uint32_t *queue, ppr_tree **tree) {
    ppr_tree_parts parts = measure(draft, height, queue);
    const size_t rules = draft->rules != nullptr ? parts.node_count : 0;
    /* One allocation, as a set of many small trees spends much of its time on them. */
    const size_t bytes = sizeof(ppr_tree) +
                         parts.node_count * (sizeof(ppr_node) + sizeof(uint32_t)) +
                         parts.portion_count * sizeof(ppr_portion) + rules * sizeof(ppr_rule) +
                         parts.term_count * sizeof(ppr_term);
    ppr_tree *made = nullptr;
    TRY(ppr_handle_new(ctx, bytes, finish, (void *)&made));
    parts.nodes = (ppr_node *)(made + 1);
    parts.portions = (ppr_portion *)(parts.nodes + parts.node_count);
    parts.rules = (ppr_rule *)(parts.portions + parts.portion_count);
    parts.terms = (ppr_term *)(parts.rules + rules);
    made->leaf_nodes = (uint32_t *)(parts.terms + parts.term_count);
    copy_nodes(&parts, draft, height, queue);
    if (draft->rules != nullptr) {
        copy_rules(&parts, draft, queue);
    } else {
        parts.rules = nullptr;
    }
    made->parts = parts;
    made->words = *words;
    ppr_retain(words->features);
    ppr_retain(words->owner);
    number_and_hash(made);
    *tree = made;
    return PPR_OK;
}

uint32_t ppr_tree_next(const ppr_tree *tree, uint32_t node, bool descend) {
    const ppr_node *nodes = tree->parts.nodes;
    if (descend && nodes[node].branches > 0) {
        return nodes[node].first;
    }
    for (; node != 0; node = nodes[node].parent) {
        const ppr_node *parent = &nodes[nodes[node].parent];
        if (node + 1 < parent->first + parent->branches) {
            return node + 1;
        }
    }
    return PPR_NONE;
}

uint32_t ppr_portions_best(const ppr_portion *portions, uint32_t count, double weight) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++) {
        best = (portions[i].share - portions[best].share) * weight > PPR_TREE_TIE ? i : best;
    }
    return count > 0 ? portions[best].label : PPR_NONE;
}

void ppr_tree_free(ppr_tree *tree) {
    ppr_release(tree);
}

uint32_t ppr_tree_leaves(const ppr_tree *tree) {
    return tree != nullptr ? tree->leaf_count : 0;
}

uint32_t ppr_tree_nodes(const ppr_tree *tree) {
    return tree != nullptr ? tree->parts.node_count : 0;
}

uint32_t ppr_tree_leaf_class(const ppr_tree *tree, uint32_t leaf) {
    return leaf < ppr_tree_leaves(tree) ? tree->parts.nodes[tree->leaf_nodes[leaf]].label
                                        : PPR_NONE;
}

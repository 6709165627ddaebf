/* The insides of a tree: flat arrays that refer to each other by index. */
#pragma once

#include "base/variables.h"

#include <ppr/tree.h>

/* Weights, gains and ratios this close are equal. */
constexpr double PPR_TREE_TIE = 1e-6;

/* As a node's feature: each branch has a condition of its own, as an expert wrote it. */
constexpr uint32_t PPR_BY_RULES = PPR_NONE - 1;

typedef struct ppr_node {
    double threshold;  /* Of a numeric test, whose first branch takes values up to it; else 0. */
    double weight;     /* Of the training cases that came here. */
    uint32_t feature;  /* A nominal one has a branch for each label. PPR_NONE at a leaf. */
    uint32_t branches; /* 0 at a leaf. */
    uint32_t first;    /* The first child, which the others follow; at a leaf, its number. */
    uint32_t parent;   /* PPR_NONE at the root. */
    uint32_t depth;
    uint32_t label; /* The class that it has as a leaf, or PPR_NONE. */
    uint32_t first_portion;
    uint32_t portions;
} ppr_node;

/* One class's part of a node's weight. A node's portions are in rising order of class; a node that
 * no case came to has its parent's. */
typedef struct ppr_portion {
    double share;
    uint32_t label;
    uint32_t reserved;
} ppr_portion;

enum ppr_term_flag : uint32_t {
    PPR_TERM_OR = 1,         /* Starts another alternative. Other terms are joined by "and". */
    PPR_TERM_NOT = 2,        /* Holds for known values outside the range. */
    PPR_TERM_ABOVE_LOW = 4,  /* `low` itself is outside the range. */
    PPR_TERM_BELOW_HIGH = 8, /* `high` itself is. */
    PPR_TERM_MISSING = 16,   /* Holds for a missing value alone, or with NOT for any other. */
    PPR_TERM_ALSO = 32,      /* Another label for the term before: either will do, or with NOT
                                neither. */
};

/* What a leaf is worth, in observations, where an expert does not say. */
constexpr double PPR_USUAL_FIRMNESS = 5;

/* A range of one variable's values; a label is the range from its index to its index. */
typedef struct ppr_term {
    double low;
    double high;
    uint32_t variable;
    uint32_t flags;
} ppr_term;

/* What an expert wrote of a node. The first branch whose condition holds is taken, and one with no
 * terms always holds. If none does, a value is missing, and all are taken. */
typedef struct ppr_rule {
    double firmness;
    uint32_t first_term;
    uint32_t terms;
} ppr_rule;

/* Node 0 is the root. */
typedef struct ppr_tree_parts {
    ppr_node *nodes;
    ppr_portion *portions;
    ppr_rule *rules; /* For each node; null in a fitted tree. */
    ppr_term *terms;
    uint32_t node_count;
    uint32_t portion_count;
    uint32_t term_count;
} ppr_tree_parts;

/* The words that a tree is about. */
typedef struct ppr_tree_words {
    const ppr_variables *features;
    const ppr_names *classes;
    const void *owner; /* The handle that `classes` belongs to. */
    bool of_sources;   /* Its cases are source tasks, and its classes actions. */
} ppr_tree_words;

struct ppr_tree {
    ppr_handle handle;
    ppr_tree_words words;
    ppr_tree_parts parts; /* Breadth first, so that equal trees have equal arrays. */
    uint32_t *leaf_nodes;
    uint32_t leaf_count;
    uint64_t split_hash; /* Equal where ppr_tree_equal() holds. */
    uint64_t whole_hash; /* Equal where ppr_tree_identical() holds. */
};

/* Makes a tree of the nodes that `draft` reaches within `height` tests. They may be in any order;
 * parents, depths and leaf numbers are worked out here. `queue` has room for the draft's nodes. */
[[nodiscard]] ppr_status ppr_tree_pack(ppr_context *ctx, const ppr_tree_words *words,
                                       const ppr_tree_parts *draft, uint32_t height,
                                       uint32_t *queue, ppr_tree **tree);

/* The node that prints after `node`, or PPR_NONE. With `descend` false, its subtree is skipped. */
uint32_t ppr_tree_next(const ppr_tree *tree, uint32_t node, bool descend);

/* DT-Equal: whether two trees over the same features have the same splits. */
bool ppr_tree_equal(const ppr_tree *a, const ppr_tree *b);

/* Whether their classes, weights and firmness are the same too. */
bool ppr_tree_identical(const ppr_tree *a, const ppr_tree *b);

/* Whether a condition holds; `values` has an item for each variable. */
bool ppr_terms_hold(const ppr_term *terms, uint32_t count, const double *values);

/* The part of a node's cases that goes to its child `node` when the tested value is missing. */
static inline double ppr_branch_share(const ppr_node *parent, const ppr_node *node) {
    return parent->weight > 0 ? node->weight / parent->weight : 1.0 / parent->branches;
}

/* Visits the leaves that checked `values` reach, in rising order, and allocates nothing:
 *
 *     for (ppr_reach at = ppr_reach_start(tree, values); ppr_reach_next(&at);) { at.leaf ... } */
typedef struct ppr_reach {
    const ppr_tree *tree;
    const double *values;
    double share;
    uint32_t leaf;
    uint32_t node;
    uint32_t forks; /* Tests above `node` whose value is missing. */
} ppr_reach;

static inline ppr_reach ppr_reach_start(const ppr_tree *tree, const double *values) {
    return (ppr_reach){.tree = tree, .values = values, .node = PPR_NONE};
}

bool ppr_reach_next(ppr_reach *at);

/* ppr_tree_classify() for checked values. It allocates nothing. */
uint32_t ppr_tree_class_of(const ppr_tree *tree, const double *values);

/* The class with the most weight, the lowest on ties, where the portions are parts of `weight`. */
uint32_t ppr_portions_best(const ppr_portion *portions, uint32_t count, double weight);

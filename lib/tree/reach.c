/* Sending a case down a finished tree. */
#include "tree/tree.h"

#include <math.h>

static bool term_holds(const ppr_term *term, double value) {
    const bool negated = (term->flags & PPR_TERM_NOT) != 0;
    if (term->flags & PPR_TERM_MISSING) {
        return (isnan(value) != 0) != negated;
    }
    const bool inside =
        ((term->flags & PPR_TERM_ABOVE_LOW) ? value > term->low : value >= term->low) &&
        ((term->flags & PPR_TERM_BELOW_HIGH) ? value < term->high : value <= term->high);
    return !isnan(value) && inside != negated;
}

bool ppr_terms_hold(const ppr_term *terms, uint32_t count, const double *values) {
    bool all = true;
    for (uint32_t i = 0; i < count;) {
        if (terms[i].flags & PPR_TERM_OR) {
            if (all) {
                return true;
            }
            all = true;
        }
        bool holds = term_holds(&terms[i], values[terms[i].variable]);
        for (i++; i < count && (terms[i].flags & PPR_TERM_ALSO); i++) {
            const bool too = term_holds(&terms[i], values[terms[i].variable]);
            holds = (terms[i].flags & PPR_TERM_NOT) ? holds && too : holds || too;
        }
        all = all && holds;
    }
    return all;
}

/* The child that a case goes to, or PPR_NONE if it goes to them all. */
static uint32_t child_for(const ppr_tree *tree, const ppr_node *node, const double *values) {
    if (node->feature == PPR_BY_RULES) {
        for (uint32_t child = node->first; child < node->first + node->branches; child++) {
            const ppr_rule *rule = &tree->parts.rules[child];
            if (ppr_terms_hold(tree->parts.terms + rule->first_term, rule->terms, values)) {
                return child;
            }
        }
        return PPR_NONE;
    }
    const double value = values[node->feature];
    if (isnan(value)) {
        return PPR_NONE;
    }
    const bool numeric = tree->words.features->items[node->feature].numeric;
    return node->first + (numeric ? value > node->threshold : (uint32_t)value);
}

/* The first child of `parent`, from `child` on, that gets a share; or PPR_NONE. */
static uint32_t next_with_share(const ppr_node *nodes, const ppr_node *parent, uint32_t child) {
    for (; child < parent->first + parent->branches; child++) {
        if (ppr_branch_share(parent, &nodes[child]) > 0) {
            return child;
        }
    }
    return PPR_NONE;
}

/* Climbs to the nearest branch that is still to be taken. */
static uint32_t climb(ppr_reach *at) {
    const ppr_node *nodes = at->tree->parts.nodes;
    for (uint32_t node = at->node; at->forks > 0; node = nodes[node].parent) {
        const ppr_node *parent = &nodes[nodes[node].parent];
        if (child_for(at->tree, parent, at->values) == PPR_NONE) {
            const uint32_t next = next_with_share(nodes, parent, node + 1);
            if (next != PPR_NONE) {
                return next;
            }
            at->forks--;
        }
    }
    return PPR_NONE;
}

static double share_of(const ppr_reach *at) {
    const ppr_node *nodes = at->tree->parts.nodes;
    double share = 1;
    for (uint32_t node = at->node, forks = at->forks; forks > 0; node = nodes[node].parent) {
        const ppr_node *parent = &nodes[nodes[node].parent];
        if (child_for(at->tree, parent, at->values) == PPR_NONE) {
            share *= ppr_branch_share(parent, &nodes[node]);
            forks--;
        }
    }
    return share;
}

bool ppr_reach_next(ppr_reach *at) {
    const ppr_node *nodes = at->tree->parts.nodes;
    uint32_t node = at->node == PPR_NONE ? 0 : climb(at);
    if (node == PPR_NONE) {
        return false;
    }
    while (nodes[node].branches > 0) {
        const uint32_t child = child_for(at->tree, &nodes[node], at->values);
        at->forks += child == PPR_NONE;
        node = child != PPR_NONE ? child : next_with_share(nodes, &nodes[node], nodes[node].first);
    }
    at->node = node;
    at->leaf = nodes[node].first;
    at->share = share_of(at);
    return true;
}

uint32_t ppr_tree_class_of(const ppr_tree *tree, const double *values) {
    /* Classes are summed a window at a time, so that any number of them needs no memory. */
    constexpr uint32_t WINDOW = 256;
    uint32_t best = PPR_NONE;
    double most = 0;
    for (uint32_t base = 0; base < tree->words.classes->count; base += WINDOW) {
        ppr_reach at = ppr_reach_start(tree, values);
        ppr_reach_next(&at);
        if (at.forks == 0) {
            return tree->parts.nodes[at.node].label;
        }
        double sums[WINDOW] = {};
        do {
            const ppr_node *leaf = &tree->parts.nodes[at.node];
            const ppr_portion *portions = tree->parts.portions + leaf->first_portion;
            for (uint32_t i = 0; i < leaf->portions; i++) {
                if (portions[i].label - base < WINDOW) {
                    sums[portions[i].label - base] += at.share * portions[i].share;
                }
            }
        } while (ppr_reach_next(&at));
        for (uint32_t i = 0; i < WINDOW; i++) {
            if (sums[i] > (best == PPR_NONE ? 0 : most + PPR_TREE_TIE)) {
                most = sums[i];
                best = base + i;
            }
        }
    }
    return best;
}

static ppr_status check_case(ppr_context *context, const ppr_tree *tree, const double *values) {
    REQUIRE(context, tree);
    if (ppr_variables_count(tree->words.features) == 0) {
        return PPR_OK;
    }
    REQUIRE(context, values);
    return ppr_variables_check(context, tree->words.features, values);
}

ppr_status ppr_tree_reach(ppr_context *context, const ppr_tree *tree, const double *values,
                          uint32_t *leaves, double *shares, size_t capacity, size_t *needed) {
    TRY(check_case(context, tree, values));
    size_t count = 0;
    for (ppr_reach at = ppr_reach_start(tree, values); ppr_reach_next(&at); count++) {
        if (leaves != nullptr && count < capacity) {
            leaves[count] = at.leaf;
        }
        if (shares != nullptr && count < capacity) {
            shares[count] = at.share;
        }
    }
    return ppr_check_room(context, count, capacity, needed);
}

ppr_status ppr_tree_classify(ppr_context *context, const ppr_tree *tree, const double *values,
                             uint32_t *class_index) {
    TRY(check_case(context, tree, values));
    REQUIRE(context, class_index);
    *class_index = ppr_tree_class_of(tree, values);
    return PPR_OK;
}

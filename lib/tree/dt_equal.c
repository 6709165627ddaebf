/* Algorithm 2 of the paper. Trees are stored breadth first, so its recursion is a loop. */
#include "tree/tree.h"

#include <string.h>

static bool same_bytes(const void *a, const void *b, size_t count, size_t size) {
    return count == 0 || memcmp(a, b, count * size) == 0;
}

bool ppr_tree_equal(const ppr_tree *a, const ppr_tree *b) {
    const ppr_tree_parts *x = &a->parts;
    const ppr_tree_parts *y = &b->parts;
    bool equal = x->node_count == y->node_count && x->term_count == y->term_count &&
                 same_bytes(x->terms, y->terms, x->term_count, sizeof *x->terms);
    for (uint32_t i = 0; equal && i < x->node_count; i++) {
        equal = x->nodes[i].feature == y->nodes[i].feature &&
                x->nodes[i].threshold == y->nodes[i].threshold &&
                x->nodes[i].branches == y->nodes[i].branches &&
                (x->term_count == 0 || x->rules[i].terms == y->rules[i].terms);
    }
    return equal;
}

bool ppr_tree_identical(const ppr_tree *a, const ppr_tree *b) {
    const ppr_tree_parts *x = &a->parts;
    const ppr_tree_parts *y = &b->parts;
    return x->node_count == y->node_count && x->portion_count == y->portion_count &&
           x->term_count == y->term_count && (x->rules == nullptr) == (y->rules == nullptr) &&
           same_bytes(x->nodes, y->nodes, x->node_count, sizeof *x->nodes) &&
           same_bytes(x->portions, y->portions, x->portion_count, sizeof *x->portions) &&
           same_bytes(x->terms, y->terms, x->term_count, sizeof *x->terms) &&
           (x->rules == nullptr || same_bytes(x->rules, y->rules, x->node_count, sizeof *x->rules));
}

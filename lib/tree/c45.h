/* C4.5. A training table is prepared once; a fitter then makes any number of trees from it, each
 * for its own choice of rows and classes, and reuses its memory. */
#pragma once

#include "tree/tree.h"

/* A feature's values as small integers: a label's index, or a number's rank. */
typedef struct ppr_feature {
    const uint32_t *code; /* For each row; `levels` where the value is missing. */
    const double *values; /* The distinct numbers, rising; null if the feature is nominal. */
    uint32_t levels;
    uint32_t variable;
    bool in_mean; /* Its gain counts towards the mean that a test must reach. */
} ppr_feature;

/* Read-only once it is made, so that threads share it. */
typedef struct ppr_training {
    ppr_tree_words words;
    ppr_tree_options options;
    double deviate; /* The normal deviate that the confidence stands for. */
    ppr_feature *features;
    uint32_t feature_count;
    uint32_t most_cases;
    uint32_t most_labels;
    const double *entropy_terms; /* n log2 n, for each whole n up to most_cases. */
} ppr_training;

/* Equal rows of one class may be a single case, whose weight is their number. */
typedef struct ppr_case {
    double weight;
    uint32_t row;
    uint32_t label;
} ppr_case;

typedef struct ppr_keyed {
    uint64_t key;
    uint32_t item;
    uint32_t label;
} ppr_keyed;

/* What is known of a node while the tree is being made. */
typedef struct ppr_site {
    double share;   /* Of the parent's cases that lack its tested value. */
    double wrong;   /* The weight that it would get wrong as a leaf. */
    double errors;  /* Those of its subtree: counted while growing, estimated while pruning. */
    uint32_t begin; /* Its cases. */
    uint32_t end;
    uint32_t known;  /* How many of them had the parent's tested value. */
    uint32_t held;   /* How many cases it had when it was last weighed. */
    uint32_t test;   /* An index into ppr_training::features. */
    uint32_t rank;   /* The highest that goes down a numeric test's first branch. */
    uint32_t absent; /* How many of its cases lack the tested value. */
    uint32_t cursor; /* Where those now start. */
} ppr_site;

/* A possible test at a node. */
typedef struct ppr_candidate {
    double gain;
    double ratio;
    uint32_t below; /* The ranks on either side of a numeric cut. */
    uint32_t above;
    bool valid;
    bool spent; /* A nominal feature that is tested further up. */
} ppr_candidate;

typedef struct ppr_fitter {
    ppr_pool pool;
    const ppr_training *training;
    ppr_case *cases; /* For the caller to fill, with room for most_cases. */
    ppr_tree_parts draft;
    ppr_site *sites;
    uint32_t *queue;
    uint32_t node_room;
    uint32_t portion_room;
    double trial;  /* Errors summed so far for a branch that might be raised. */
    uint64_t work; /* Cases handled since progress was last reported. */
    ppr_candidate *candidates;
    /* Scratch space. */
    ppr_case *spare;
    ppr_keyed *keys;
    ppr_keyed *spare_keys;
    double *by_class; /* Zero between uses. */
    double *cells;    /* Zero between uses. */
    struct ppr_side *sides;
    uint32_t *offsets;
} ppr_fitter;

/* Codes `rows` rows of checked values; `row[i]` points to one row's. The column `skip`, unless
 * PPR_NONE, is no feature. The rows stand for `most_cases` cases in all. As in J48, those that a
 * tree leaves out for want of a class still offer their values as thresholds. */
[[nodiscard]] ppr_status ppr_training_prepare(ppr_pool *pool, const ppr_tree_words *words,
                                              const double *const *row, uint32_t rows,
                                              uint32_t skip, uint32_t most_cases,
                                              ppr_training *training);

/* Sets the options that a training table will be prepared with; null gives the defaults. */
[[nodiscard]] ppr_status ppr_training_options(ppr_context *ctx, const ppr_tree_options *options,
                                              ppr_training *training);

/* Takes memory from the fitter's pool, which the caller sets up and clears. */
[[nodiscard]] ppr_status ppr_fitter_start(ppr_fitter *fitter, const ppr_training *training);

/* Fits a tree to the first `count` of the fitter's cases, which it reorders. */
[[nodiscard]] ppr_status ppr_c45(ppr_fitter *fitter, uint32_t count, ppr_tree **tree);

/* The rest is shared by the files that make up C4.5. */

/* A nominal test is tallied in a table if it has at most this many cells. */
constexpr uint32_t PPR_MOST_CELLS = 16384;

/* One class's weight on either side of a numeric cut, and the entropy terms last taken of them. */
typedef struct ppr_side {
    double left;
    double all;
    double terms;
    bool moved;
} ppr_side;

/* Adds each case's weight to cells[code[row] * classes + label], or with no `code` to cells[label].
 * Cells are looked up four at a time, or else each look-up waits for the sum before it. */
static inline void ppr_add_cases(double *cells, const ppr_case *cases, uint32_t count,
                                 const uint32_t *code, uint32_t classes) {
    for (uint32_t first = 0; first < count; first += 4) {
        double *cell[4];
        double weight[4];
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++) {
            const ppr_case *item = &cases[first + i < count ? first + i : first];
            cell[i] = &cells[(code != nullptr ? code[item->row] * classes : 0) + item->label];
            weight[i] = first + i < count ? item->weight : 0;
        }
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++) {
            *cell[i] += weight[i];
        }
    }
}

/* A stable sort by keys of at most `bits` bits. Returns whichever array has the result. */
ppr_keyed *ppr_sort_keyed(ppr_keyed *items, ppr_keyed *spare, uint32_t count, uint32_t bits);

/* Sets a node's weight, class, portions and `wrong` from its cases. */
[[nodiscard]] ppr_status ppr_weigh_node(ppr_fitter *fitter, uint32_t node);

/* Gives a weighed node the best test, if any is worth having, and the number of its branches. */
void ppr_choose_test(ppr_fitter *fitter, uint32_t node);

/* Called with a node's cases in place. On the way down, it clears *descend to pass over a subtree;
 * on the way up, which only inner nodes have, it sets it to go through the node again. */
typedef ppr_status ppr_visitor(ppr_fitter *fitter, uint32_t node, bool *descend);

/* Sends the cases of `top` through its subtree, depth first. `up` may be null. */
[[nodiscard]] ppr_status ppr_descend(ppr_fitter *fitter, uint32_t top, ppr_visitor *down,
                                     ppr_visitor *up);

[[nodiscard]] ppr_status ppr_prune(ppr_fitter *fitter);

/** @file
 *  Decision trees. */
#ifndef PPR_TREE_H
#define PPR_TREE_H

#include <ppr/variables.h>

PPR_BEGIN_DECLS

/** @defgroup tree Trees
 *  Decision trees over features, fitted by C4.5 or written by an expert.
 *
 *  Leaves are numbered from 0 in the order in which they print.
 *  @{ */

/** A tree. It is read-only, and may be shared by threads and contexts. */
typedef struct ppr_tree ppr_tree;

/** How to fit a tree. */
typedef struct ppr_tree_options {
    size_t size;       /**< Set by ppr_tree_options_init(). */
    double confidence; /**< Of error-based pruning; at most 0.5, and lower prunes more. Default:
                          0.25. */
    double min_weight; /**< Least weight in two branches of a test. Default: 2. */
    uint32_t height;   /**< The finished tree is cut to it. Default: @ref PPR_NONE, for no cut. */
    int32_t prune;     /**< 0 leaves out error-based pruning. Default: 1. */
} ppr_tree_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_tree_options_init(ppr_tree_options *options, size_t size);

/** Fits C4.5 to a table.
 *
 *  @p values holds @p rows rows, each with a value for every one of @p columns. The nominal column
 *  at @p class_column is predicted from the others; rows that lack it count for no class. With
 *  no other rows, the tree is one leaf that names no class. @p options may be NULL. The tree
 *  keeps @p columns alive, and takes cases as whole rows, with any valid value for the class.
 *  @errors @ref PPR_ERROR_INVALID for a numeric class, an option out of range, or, naming the row,
 *  an infinite number or a value that is no label's index.
 *  @cost Time: rows × columns × the tree's depth. Memory: rows × columns. */
PPR_API ppr_status ppr_tree_fit(ppr_context *context, const ppr_variables *columns,
                                uint32_t class_column, const double *values, uint64_t rows,
                                const ppr_tree_options *options, ppr_tree **tree);

/** Lets go of a tree. */
PPR_API void ppr_tree_free(ppr_tree *tree);

/** How many leaves there are. */
PPR_API uint32_t ppr_tree_leaves(const ppr_tree *tree);

/** How many nodes there are, leaves included. */
PPR_API uint32_t ppr_tree_nodes(const ppr_tree *tree);

/** The class at a leaf, or @ref PPR_NONE if it names none. */
PPR_API uint32_t ppr_tree_leaf_class(const ppr_tree *tree, uint32_t leaf);

/** Finds the leaves that a case reaches, in rising order, and its share in each.
 *
 *  Where a tested value is missing the case goes down every branch, in proportion to the branches'
 *  weights. Each array may be NULL, or has room for @p capacity items; see @ref buffers. It
 *  allocates nothing. */
PPR_API ppr_status ppr_tree_reach(ppr_context *context, const ppr_tree *tree, const double *values,
                                  uint32_t *leaves, double *shares, size_t capacity,
                                  size_t *needed);

/** Finds a case's likeliest class, or @ref PPR_NONE if it reaches no leaf that names one. */
PPR_API ppr_status ppr_tree_classify(ppr_context *context, const ppr_tree *tree,
                                     const double *values, uint32_t *class_index);

/** Writes a tree as indented text in the data's own words. See @ref buffers. */
PPR_API ppr_status ppr_tree_text(ppr_context *context, const ppr_tree *tree, char *buffer,
                                 size_t capacity, size_t *needed);

/** Writes a tree as DOT, for Graphviz. See @ref buffers. */
PPR_API ppr_status ppr_tree_dot(ppr_context *context, const ppr_tree *tree, char *buffer,
                                size_t capacity, size_t *needed);

/** @} */

PPR_END_DECLS
#endif

/** @file
 *  Partition sets: which states go together, and the tree that governs each. */
#ifndef PPR_PARTITIONS_H
#define PPR_PARTITIONS_H

#include <ppr/tasks.h>
#include <ppr/tree.h>

PPR_BEGIN_DECLS

/** @defgroup partitions Partition sets
 *  Disjoint sets of states that cover a domain, each with a tree over the tasks' features.
 *
 *  The states of one partition share their tree's splits, and so its groups of tasks; the actions
 *  at its leaves may differ from state to state. A @ref ppr_partitions is read-only, and may be
 *  shared by threads and contexts.
 *  @{ */

/** DT-Partition: fits a tree for each state, from the sources' features to their actions there,
 *  and puts states with equal trees together.
 *
 *  Partitions are numbered in the order of their first states. A source that casts no vote in a
 *  state is left out of its tree. The paper's trees have `prune` set to 0. Where nobody votes, the
 *  tree is one leaf whose class is @ref PPR_NONE. @p options may be NULL.
 *  @errors As ppr_tasks_policy(), and @ref PPR_ERROR_INVALID for an option out of range.
 *  @cost States × sources × features × the trees' depth, on the context's threads. States with
 *  identical trees share one. */
PPR_API ppr_status ppr_partitions_learn(ppr_context *context, ppr_tasks *sources,
                                        const ppr_tree_options *options,
                                        ppr_partitions **partitions);

/** Reads an expert's groups of states and their trees from @p length bytes of UTF-8 @p text, whose
 *  format is in @ref expert.
 *
 *  With @p domain NULL, the text defines the states and actions; with @p features NULL, it defines
 *  the features. What it says of definitions that are given must agree with them. Each group is a
 *  partition, numbered in the order of writing; the states of `everywhere else`, or those that no
 *  group covers, make the last.
 *  @errors @ref PPR_ERROR_FORMAT, with a message that starts with the line at fault, also where two
 *  groups share a state; @ref PPR_ERROR_MISMATCH where the text contradicts @p domain or
 *  @p features; @ref PPR_ERROR_LIMIT past 10⁹ bytes or any of the library's limits.
 *  @cost Linear in the text, and in the states that its conditions name. */
PPR_API ppr_status ppr_partitions_parse(ppr_context *context, const char *text, size_t length,
                                        const ppr_domain *domain, const ppr_variables *features,
                                        ppr_partitions **partitions);

/** Makes a copy with the same partitions and every tree cut to @p height. A new leaf has
 *  the action of most weight below it. */
PPR_API ppr_status ppr_partitions_cut(ppr_context *context, const ppr_partitions *partitions,
                                      uint32_t height, ppr_partitions **cut);

/** Lets go of a partition set. */
PPR_API void ppr_partitions_free(ppr_partitions *partitions);

/** How many partitions there are. */
PPR_API uint32_t ppr_partitions_count(const ppr_partitions *partitions);

/** The partition that holds @p state; @ref PPR_NONE if out of range. */
PPR_API uint32_t ppr_partitions_of(const ppr_partitions *partitions, uint32_t state);

/** The tree of @p state, whose classes are actions; NULL if out of range. The set owns it. */
PPR_API const ppr_tree *ppr_partitions_tree(const ppr_partitions *partitions, uint32_t state);

/** How firmly an expert holds the action at a leaf of @p state's tree, as a number of observations
 *  that it is worth; 0 where no expert wrote one. */
PPR_API double ppr_partitions_firmness(const ppr_partitions *partitions, uint32_t state,
                                       uint32_t leaf);

/** Lists the states that an expert left out of every group, in rising order. They form one
 *  partition, whose tree gives no advice. Terminal states need none, and are not listed.
 *
 *  @p states is NULL, or has room for @p capacity items; see @ref buffers. */
PPR_API ppr_status ppr_partitions_uncovered(ppr_context *context, const ppr_partitions *partitions,
                                            uint32_t *states, size_t capacity, size_t *needed);

/** The definitions of the states and actions. The set owns them. */
PPR_API const ppr_domain *ppr_partitions_domain(const ppr_partitions *partitions);

/** The definitions of the features. The set owns them. */
PPR_API const ppr_variables *ppr_partitions_variables(const ppr_partitions *partitions);

/** Writes the set as text that a coach can read and edit, and ppr_partitions_parse() can read
 *  back. See @ref buffers. */
PPR_API ppr_status ppr_partitions_text(ppr_context *context, const ppr_partitions *partitions,
                                       char *buffer, size_t capacity, size_t *needed);

/** Writes the set as DOT, for Graphviz. See @ref buffers. */
PPR_API ppr_status ppr_partitions_dot(ppr_context *context, const ppr_partitions *partitions,
                                      char *buffer, size_t capacity, size_t *needed);

/** @} */

PPR_END_DECLS
#endif

/** @file
 *  How far one task is from another. */
#ifndef PPR_SIMILARITY_H
#define PPR_SIMILARITY_H

#include <ppr/experience.h>

PPR_BEGIN_DECLS

/** @defgroup similarity Task similarity
 *  The Jensen-Shannon distance, in base 2, between where a state and action lead in two tasks; and
 *  Δ, the number of such pairs that differ. See @ref seapot.
 *  @{ */

/** When a pair counts as different. */
typedef struct ppr_similarity_options {
    size_t size;      /**< Set by ppr_similarity_options_init(). */
    double threshold; /**< Its distance must be above this. From 0 to 1. Default: 0. */
    /** From experience: the most chance that sampling noise makes an unchanged pair count, however
     *  many visits it has. Default: 0.001. */
    double significance;
    /** From experience: pairs with fewer visits are not compared. At least 1. Default: 1. */
    uint64_t least_visits;
} ppr_similarity_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_similarity_options_init(ppr_similarity_options *options, size_t size);

/** The difference between two tasks. */
typedef struct ppr_similarity {
    size_t size;           /**< Set by ppr_similarity_init(). */
    uint64_t delta;        /**< Δ: how many of the pairs compared differ in their dynamics. */
    uint64_t reward_delta; /**< How many differ in their reward, which Δ ignores. */
    uint64_t compared;     /**< How many pairs were compared. */
    double coverage;       /**< Their share of the pairs that either task is known to allow. */
} ppr_similarity;

/** Prepares @p similarity to be filled. Pass `sizeof *similarity` as @p size. */
PPR_API void ppr_similarity_init(ppr_similarity *similarity, size_t size);

/** Compares two exact models. It is symmetric.
 *
 *  @p options may be NULL. @p distances is NULL, or receives each pair's distance at
 *  `state * actions + action`: 1 if only one task allows it, and NaN if neither does. Chances and
 *  mean rewards that differ only by rounding are equal.
 *  @errors @ref PPR_ERROR_MISMATCH unless the two have the same states, actions and discount;
 *  @ref PPR_ERROR_UNSUPPORTED unless both dynamics are tables.
 *  @cost Linear in the rows. */
PPR_API ppr_status ppr_similarity_of_models(ppr_context *context, const ppr_domain *source,
                                            const ppr_domain *target,
                                            const ppr_similarity_options *options,
                                            double *distances, ppr_similarity *similarity);

/** Compares an exact model with what was seen of another task, as from ppr_tasks_experience().
 *
 *  As ppr_similarity_of_models(), but a pair counts only if sampling noise cannot explain what was
 *  seen, and all ways of ending the episode are one successor. @p distances are those of the
 *  frequencies seen, noise and all, and NaN for pairs not compared. @p target is NULL for no steps.
 *  @errors @ref PPR_ERROR_MISMATCH if @p target has a state or action that @p source lacks.
 *  @cost Linear in states × actions, and in the rows of the pairs seen. */
PPR_API ppr_status ppr_similarity_of_experience(ppr_context *context, const ppr_domain *source,
                                                const ppr_experience *target,
                                                const ppr_similarity_options *options,
                                                double *distances, ppr_similarity *similarity);

/** @} */

PPR_END_DECLS
#endif

/** @file
 *  Counts of what has been seen of one task. */
#ifndef PPR_EXPERIENCE_H
#define PPR_EXPERIENCE_H

#include <ppr/domain.h>

PPR_BEGIN_DECLS

/** @defgroup experience Experience
 *  Steps boiled down to counts, for methods to read.
 *
 *  Each state and action that was tried has a tally, numbered in the order first seen.
 *  @{ */

/** The counts. A task set or a learner owns them. */
typedef struct ppr_experience ppr_experience;

/** What was seen of one state and action. A step may have had a reward, a successor or both. */
typedef struct ppr_tally {
    size_t size;      /**< Set by ppr_tally_init(). */
    uint64_t rewards; /**< How many rewards were seen. */
    uint64_t moves;   /**< How many successors were seen. */
    double mean;      /**< The rewards' mean. */
    double squares;   /**< The sum of their squared distances from it. */
    uint32_t state;   /**< The state. */
    uint32_t action;  /**< The action. */
} ppr_tally;

/** Prepares @p tally for ppr_experience_tally(). Pass `sizeof *tally` as @p size. */
PPR_API void ppr_tally_init(ppr_tally *tally, size_t size);

/** How many tallies there are; 0 for NULL. */
PPR_API uint32_t ppr_experience_count(const ppr_experience *experience);

/** The number of the tally for a state and action, or @ref PPR_NONE if it was never tried. */
PPR_API uint32_t ppr_experience_find(const ppr_experience *experience, uint32_t state,
                                     uint32_t action);

/** Reports the tally at @p index. */
PPR_API ppr_status ppr_experience_tally(ppr_context *context, const ppr_experience *experience,
                                        uint32_t index, ppr_tally *tally);

/** Reads the successors seen for the tally at @p index: each one's state (perhaps @ref PPR_END),
 *  whether it was terminal, how often it came, and the mean reward with it (NaN if none came).
 *
 *  Each array may be NULL, or has room for @p capacity items; see @ref buffers. */
PPR_API ppr_status ppr_experience_successors(ppr_context *context, const ppr_experience *experience,
                                             uint32_t index, uint32_t *next_states,
                                             uint8_t *terminal, uint64_t *counts, double *rewards,
                                             size_t capacity, size_t *needed);

/** @} */

PPR_END_DECLS
#endif

/** @file
 *  Seeded random streams. */
#ifndef PPR_RANDOM_H
#define PPR_RANDOM_H

#include <ppr/context.h>

PPR_BEGIN_DECLS

/** @defgroup random Random streams
 *  Simulators and methods are handed a stream, so that a seed repeats a whole run.
 *  @{ */

/** A xoshiro256++ stream. It belongs to one thread at a time. */
typedef struct ppr_random ppr_random;

/** Makes a stream of the caller's own, as for drawing a family of tasks. */
PPR_API ppr_status ppr_random_new(ppr_context *context, uint64_t seed, ppr_random **random);

/** Frees a stream from ppr_random_new(), never one that was handed to a callback. */
PPR_API void ppr_random_free(ppr_random *random);

/** A uniform draw from [0, 1). */
PPR_API double ppr_random_uniform(ppr_random *random);

/** A uniform draw from 0 to @p bound − 1; 0 if @p bound is 0. */
PPR_API uint32_t ppr_random_below(ppr_random *random, uint32_t bound);

/** A Gaussian draw of mean 0 and variance 1. */
PPR_API double ppr_random_normal(ppr_random *random);

/** @} */

PPR_END_DECLS
#endif

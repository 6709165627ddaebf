/** @file
 *  Finding where a series changes. */
#ifndef PPR_CHANGE_H
#define PPR_CHANGE_H

#include <ppr/context.h>

PPR_BEGIN_DECLS

/** @defgroup change Change detection
 *  Barry and Hartigan's product partition model: a series is cut into blocks, each with a mean of
 *  its own, under Gaussian noise of one unknown variance. See @ref seapot.
 *  @{ */

/** The longest series whose posterior is summed over every partition. */
#define PPR_CHANGE_EXACT 18

/** The prior, and how a long series is sampled. */
typedef struct ppr_change_options {
    size_t size; /**< Set by ppr_change_options_init(). */
    /** p₀: the chance of a cut after a point is uniform up to this. In (0, 1]. Default: 0.2. */
    double cut_chance;
    /** w₀: the noise's share of the variance is uniform up to this. In (0, 1]. Default: 0.2. */
    double noise_share;
    /** The noise's variance is taken to be at least this, and at least 10⁻¹⁰ of the series' own.
     *  Default: 0. */
    double variance_floor;
    uint64_t sweeps; /**< Sweeps of Gibbs sampling, after a tenth as many more. Default: 500. */
    uint64_t seed;   /**< For the sampling. Default: 1. */
} ppr_change_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_change_options_init(ppr_change_options *options, size_t size);

/** Writes the posterior probability of a cut after each of the first `count - 1` points.
 *
 *  It is exact for up to @ref PPR_CHANGE_EXACT points, and sampled for more. @p options may be
 *  NULL.
 *  @errors @ref PPR_ERROR_INVALID, naming it, for a point that is not finite;
 *  @ref PPR_ERROR_LIMIT for more than @ref PPR_MAX_ROWS points.
 *  @cost 2^count when exact, and else count × sweeps. */
PPR_API ppr_status ppr_change_posterior(ppr_context *context, const double *series, uint64_t count,
                                        const ppr_change_options *options, double *probabilities);

/** @} */

PPR_END_DECLS
#endif

/** @file
 *  Solving a domain and evaluating a policy. */
#ifndef PPR_PLAN_H
#define PPR_PLAN_H

#include <ppr/domain.h>

PPR_BEGIN_DECLS

/** @defgroup plan Planning
 *  Exact values for domains whose dynamics are a table.
 *  @{ */

/** How to plan. The discount is the domain's. */
typedef struct ppr_plan_options {
    size_t size;      /**< Set by ppr_plan_options_init(). */
    double tolerance; /**< Most that any value may be off by. Default: 10⁻⁷. */
    /** Plan for exactly this many steps, and report the first step's values and actions. Default:
     *  0, for no limit, whatever the domain's horizon. */
    uint64_t steps;
} ppr_plan_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_plan_options_init(ppr_plan_options *options, size_t size);

/** Finds the optimal values and a policy that earns them.
 *
 *  @p options and each output may be NULL. @p values and @p policy have an item for each state,
 *  and @p q one at `state * actions + action`. A terminal state has value 0 and action
 *  @ref PPR_NONE; an unavailable action has Q-value NaN. Actions that tie within the tolerance
 *  are chosen between in the same way every time.
 *  @errors @ref PPR_ERROR_NOT_FINITE, naming a state, if the discount is 1 and a value is not
 *  finite, or if episodes are too long for it to be found; @ref PPR_ERROR_UNSUPPORTED unless the
 *  dynamics are a table.
 *  @cost Each sweep is linear in the table's rows. */
PPR_API ppr_status ppr_domain_solve(ppr_context *context, const ppr_domain *domain,
                                    const ppr_plan_options *options, double *values, double *q,
                                    uint32_t *policy);

/** Finds each state's value under a policy that takes an action with the chance at
 *  `probabilities[state * actions + action]`. Terminal states' chances are not read, and they may
 *  all be 0 in a state whose actions all do the same.
 *  @errors As ppr_domain_solve(), and @ref PPR_ERROR_INVALID for a state whose chances do not sum
 *  to 1 over its available actions.
 *  @cost As ppr_domain_solve(). */
PPR_API ppr_status ppr_domain_evaluate(ppr_context *context, const ppr_domain *domain,
                                       const ppr_plan_options *options, const double *probabilities,
                                       double *values);

/** @} */

PPR_END_DECLS
#endif

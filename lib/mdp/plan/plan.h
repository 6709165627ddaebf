/* The planner, as the rest of the library calls it. */
#pragma once

#include "mdp/mdp.h"

#include <ppr/plan.h>

/* ppr_domain_solve() for a model. `options` is complete, and each output may be null. */
[[nodiscard]] ppr_status ppr_plan(ppr_context *ctx, const ppr_mdp *mdp,
                                  const ppr_plan_options *options, double *values, double *q,
                                  uint32_t *policy);

/* Solves tasks of one domain on the context's threads, each to the same bits as when solved alone.
 * `q`, `policy`, any of their items and `failed` may be null. On failure *failed is the lowest task
 * that failed, or `count` if no task is to blame. */
[[nodiscard]] ppr_status ppr_plan_many(ppr_context *ctx, const ppr_domain *const *domains,
                                       size_t count, const ppr_plan_options *options,
                                       double *const *q, uint32_t *const *policy, size_t *failed);

/* Lists the states so that, loops apart, each comes after those that it leads to. `order` and
 * `scratch` have an item for each state. It costs about one sweep. Any order stays correct when
 * the model changes, but a fresh one is faster once there are new successors. */
void ppr_replan_order(const ppr_mdp *mdp, uint32_t *order, uint32_t *scratch);

/* For a learner that plans again and again: improves `values` in place (an item for each state, and
 * then a 0), sweeping in `order`, or from the last state to the first if that is null. It stops
 * when a sweep moves no value by more than `tolerance`, or after `most_sweeps`, and returns how
 * many it made. In the order above, one sweep is exact for a model without loops. */
uint32_t ppr_replan(const ppr_mdp *mdp, const uint32_t *order, double tolerance,
                    uint32_t most_sweeps, double *values);

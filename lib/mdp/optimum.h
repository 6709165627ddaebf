/* A task's optimal values at every step of its horizon: the yardstick for regret. */
#pragma once

#include "mdp/mdp.h"

typedef struct ppr_optimum {
    ppr_handle handle;
    ppr_mdp mdp; /* It points into the domain, which must outlive this. */
    uint64_t horizon;
    /* Stage h has the states' values with h steps left, and then a 0. They stop where they have
     * settled. With no horizon there is one stage. */
    double *stages;
    uint64_t last_stage;
    double best_return;
    double random_return; /* Of uniformly random actions; NaN if that is not finite. */
} ppr_optimum;

[[nodiscard]] ppr_status ppr_optimum_new(ppr_context *ctx, const ppr_domain *domain,
                                         ppr_optimum **optimum);

static inline const double *ppr_optimum_stage(const ppr_optimum *optimum, uint64_t left) {
    const uint64_t stage = left < optimum->last_stage ? left : optimum->last_stage;
    return &optimum->stages[stage * (optimum->mdp.states + 1)];
}

/* V*(s) − Q*(s, a), for the steps that remain at step `index` of an episode. */
static inline double ppr_optimum_gap(const ppr_optimum *optimum, uint64_t index, uint32_t state,
                                     uint32_t action) {
    const uint64_t left = optimum->horizon - index;
    const double gap = ppr_optimum_stage(optimum, left)[state] -
                       ppr_mdp_backup(&optimum->mdp, (size_t)state * optimum->mdp.actions + action,
                                      ppr_optimum_stage(optimum, left - 1));
    return gap > 0 ? gap : 0;
}

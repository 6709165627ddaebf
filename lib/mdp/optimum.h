/* A task's optimal values at every step of its horizon: the yardstick for regret. */
#pragma once

#include "mdp/alias.h"
#include "mdp/mdp.h"

typedef struct ppr_optimum {
    ppr_handle handle;
    ppr_mdp mdp; /* It points into the domain, which must outlive this. */
    uint64_t horizon;
    /* Stage h has the states' values with h steps left, and then a 0. They stop where they have
     * settled. With no horizon there is one stage. */
    double *stages;
    uint64_t last_stage;
    size_t pairs;
    const double *gaps;    /* For each stage that may come next, and each pair; or null. */
    const ppr_cell *cells; /* For drawing steps; or null. */
    double best_return;
    double random_return; /* Of uniformly random actions; NaN if that is not finite. */
} ppr_optimum;

/* Small tasks also get tables that make each step cheaper. */
[[nodiscard]] ppr_status ppr_optimum_new(ppr_context *ctx, const ppr_domain *domain,
                                         ppr_optimum **optimum);

static inline const double *ppr_optimum_stage(const ppr_optimum *optimum, uint64_t left) {
    const uint64_t stage = left < optimum->last_stage ? left : optimum->last_stage;
    return &optimum->stages[stage * (optimum->mdp.states + 1)];
}

/* V*(s) − Q*(s, a) with `left` steps to go, from the stages. */
double ppr_optimum_work_out_gap(const ppr_optimum *optimum, uint64_t left, size_t pair);

/* The same, at step `index` of an episode. */
static inline double ppr_optimum_gap(const ppr_optimum *optimum, uint64_t index, size_t pair) {
    const uint64_t left = optimum->horizon - index;
    if (optimum->gaps == nullptr) {
        return ppr_optimum_work_out_gap(optimum, left, pair);
    }
    const uint64_t later = left - 1 < optimum->last_stage ? left - 1 : optimum->last_stage;
    return optimum->gaps[later * optimum->pairs + pair];
}

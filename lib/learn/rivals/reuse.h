/* What the rivals that follow one whole policy for an episode share. */
#pragma once

#include "learn/arms.h"
#include "learn/rivals/sources.h"

#include <math.h>

typedef struct ppr_performance {
    double mean;
    double variance;
} ppr_performance;

/* The moments of an episode's return when `policy` is followed in `model`. Where it is silent, or
 * is null, actions are uniformly random. `work` has room for four numbers for each state. */
ppr_performance ppr_perform(const ppr_domain *model, const uint32_t *policy, double *work);

/* One bandit, whose arms are scored by the method and not by their mean returns alone. */
typedef struct ppr_bandit {
    ppr_arms arms;
    uint32_t first[2];
    double *scores; /* For each arm. */
    double *ones;
} ppr_bandit;

[[nodiscard]] ppr_status ppr_bandit_attach(const ppr_agent *agent, ppr_bandit *bandit,
                                           uint32_t arms);

/* After ppr_arms_settle(): draws the episode's arm, in proportion to exp(sharpness × score). */
static inline void ppr_bandit_draw(const ppr_agent *agent, const ppr_bandit *bandit,
                                   double sharpness) {
    ppr_arms scored = bandit->arms;
    scored.total = bandit->scores;
    scored.uses = bandit->ones;
    ppr_arms_draw(agent, &scored, sharpness);
}

/* An arm's mean return, or NaN if it has not been tried. */
static inline double ppr_bandit_mean(const ppr_bandit *bandit, uint32_t arm) {
    return bandit->arms.uses[arm] > 0 ? bandit->arms.total[arm] / bandit->arms.uses[arm] : NAN;
}

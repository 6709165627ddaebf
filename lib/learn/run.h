/* Playing whole episodes in a simulated world. */
#pragma once

#include "learn/learner.h"
#include "mdp/optimum.h"

/* The most runs that are played together. */
constexpr uint32_t PPR_LANES = 8;

typedef struct ppr_run {
    ppr_learner *learner;
    const ppr_domain *world;
    ppr_random *random;         /* The world's. */
    const ppr_optimum *optimum; /* Null if regret is not wanted, or cannot be known. */
    uint64_t episodes;
    double *returns; /* For each episode; either may be null. */
    double *regrets;
} ppr_run;

/* Plays independent runs of one library, each to the same bits as if alone. Quick ones take their
 * steps in turn: a step mostly waits on the one before, and the processor fills that time with the
 * others. On failure *failed is the run at fault. */
[[nodiscard]] ppr_status ppr_play(const ppr_run *runs, uint32_t count, uint32_t *failed);

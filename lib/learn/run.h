/* Playing whole episodes in a simulated world. */
#pragma once

#include "learn/learner.h"
#include "mdp/optimum.h"

typedef struct ppr_run {
    const ppr_domain *world;
    ppr_random *random;         /* The world's. */
    const ppr_optimum *optimum; /* Null if regret is not wanted, or cannot be known. */
    uint64_t episodes;
    double *returns; /* For each episode; either may be null. */
    double *regrets;
} ppr_run;

[[nodiscard]] ppr_status ppr_learner_play(ppr_learner *learner, const ppr_run *run);

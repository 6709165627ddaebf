/* Bandits over policies, as policy reuse has them: each episode every bandit draws one arm with a
 * chance in proportion to exp(τW), W being the mean return of the episodes that the arm was drawn
 * for. A reward that comes late still reaches the arms of its own episode. */
#pragma once

#include <ppr/method.h>

typedef struct ppr_arms {
    uint32_t bandits;
    const uint32_t *first; /* Bandit b has the arms from first[b] to first[b + 1]; at least one. */
    double *uses;
    double *total;
    uint32_t *drawn; /* For each of the last few episodes, each bandit's arm, counted from 0. */
    double *ledger;
    double *chances; /* Work space. */
} ppr_arms;

/* Binds the learner's arrays. `first` must outlive it. */
[[nodiscard]] ppr_status ppr_arms_attach(const ppr_agent *agent, ppr_arms *arms, uint32_t bandits,
                                         const uint32_t *first);

/* In `begin_episode`: credits the episodes so far to their arms, and then draws for this one. */
void ppr_arms_settle(const ppr_agent *agent, const ppr_arms *arms);
void ppr_arms_draw(const ppr_agent *agent, const ppr_arms *arms, double tau);

/* The arm, counted from 0, that a bandit drew for the current episode. */
uint32_t ppr_arms_drawn(const ppr_agent *agent, const ppr_arms *arms, uint32_t bandit);

/* The chance of each of a bandit's arms at `tau`. It is valid until the next call. */
const double *ppr_arms_chances(const ppr_arms *arms, uint32_t bandit, double tau);

/* Adds a reward, if the transition has one, to its episode's return. */
void ppr_arms_reward(const ppr_agent *agent, const ppr_arms *arms,
                     const ppr_transition *transition);

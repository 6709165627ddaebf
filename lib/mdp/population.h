/* Models from sparse, noisy logs. Each task's estimate is shrunk towards the pooled one, by as much
 * as the logs themselves show tasks to be alike (empirical Bayes, by the method of moments). */
#pragma once

#include "mdp/domain.h"
#include "mdp/experience.h"

/* One way in which a pooled pair has gone. */
typedef struct ppr_move {
    double share;
    uint32_t next; /* The number of states stands for an end. */
} ppr_move;

/* A reward is modelled as  mean(s, a) + scale(s) * (level(task, s) + effect(task, s, a) + noise).
 * A task's level in a state is kept apart from its effects, since someone who is simply more active
 * must not seem to favour whichever action they happened to be given more often. */
typedef struct ppr_population {
    const ppr_domain *domain;
    ppr_experience pooled;
    double *mean;        /* For each pooled pair. */
    double *correlation; /* For each pooled pair: how alike one task's successors are, 0 to 1. */
    double *scale;       /* For each state. */
    /* A pooled pair's moves run from first_move[pair] to the next's, in rising order of successor,
     * so that no task's model needs sorting. */
    uint32_t *first_move;
    ppr_move *moves;
    double overall_mean;
    double largest; /* The largest mean reward, of either sign. */
    double noise_variance;
    double effect_variance;
    double level_variance;
} ppr_population;

/* `logs` may hold nulls. Memory comes from `pool`. */
[[nodiscard]] ppr_status ppr_population_fit(ppr_pool *pool, const ppr_domain *domain,
                                            const ppr_experience *const *logs, size_t count,
                                            ppr_population *population);

/* The shrunk model of one of the logs. An empty log gives the pooled model. */
[[nodiscard]] ppr_status ppr_population_model(ppr_context *ctx, const ppr_population *population,
                                              const ppr_experience *log, ppr_domain **model);

/* Where an arrival leads, as ppr_move has it. */
static inline uint32_t ppr_population_next(const ppr_population *population,
                                           const ppr_arrival *arrival) {
    return arrival->terminal || arrival->next == PPR_END ? population->domain->states
                                                         : arrival->next;
}

/* A task's mean reward for a pair, less the pooled one, in units of the state's scale. */
double ppr_population_residual(const ppr_population *population, const ppr_pair_counts *pair);

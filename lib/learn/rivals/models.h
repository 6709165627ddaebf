/* The sources' models side by side, on the union of their successors. */
#pragma once

#include "learn/rivals/sources.h"
#include "mdp/mdp.h"

typedef struct ppr_models {
    uint32_t count;
    /* As in ppr_table. Every way of ending the episode is the one successor `states`. */
    uint32_t *first;
    uint32_t *next;
    /* At row * count + source: for all rows, or while `tables` is set, for one pair's at a time. */
    double *chance;
    double *reward;
    const ppr_domain *const *tables;
} ppr_models;

/* What each source expects of one pair. One that has no rows for it gives each the chance 0. */
typedef struct ppr_forecast {
    uint32_t count;
    uint32_t rows;
    const uint32_t *next;
    const double *chance; /* At row * count + source. */
    const double *reward;
} ppr_forecast;

/* In `build`: lines the models up in scratch memory. */
[[nodiscard]] ppr_status ppr_models_gather(const ppr_agent *agent, const ppr_usable *sources,
                                           ppr_models *models);

/* In `build`: puts the successors into the store, and with `whole` each source's numbers too. */
[[nodiscard]] ppr_status ppr_models_keep(const ppr_agent *agent, const ppr_models *models,
                                         bool whole);

/* Finds and checks what was kept. `count` is 0 if that was the successors alone. */
[[nodiscard]] ppr_status ppr_models_open(const ppr_agent *agent, uint32_t count,
                                         ppr_models *models);

/* It is valid until the next call. */
ppr_forecast ppr_models_forecast(const ppr_models *models, size_t pair);

/* A source's mean reward, or NaN if it has no rows. */
static inline double ppr_forecast_reward(const ppr_forecast *forecast, uint32_t source) {
    double total = 0;
    double sum = 0;
    for (size_t at = source; at < (size_t)forecast->rows * forecast->count; at += forecast->count) {
        total += forecast->chance[at];
        sum += forecast->chance[at] * forecast->reward[at];
    }
    return total > 0 ? sum : NAN;
}

/* The average model of the `chosen` sources, or of all if that is null. Each pair is averaged over
 * those that have rows for it, and over all sources if no chosen one has. */
[[nodiscard]] ppr_status ppr_models_average(ppr_pool *pool, const ppr_agent *agent,
                                            const ppr_models *models, const ppr_chosen *chosen,
                                            ppr_mdp *average);

/* A model's Q-values: over the horizon, if at discount 1 they are finite only because of it. */
[[nodiscard]] ppr_status ppr_solve_model(const ppr_agent *agent, const ppr_mdp *model, double *q);

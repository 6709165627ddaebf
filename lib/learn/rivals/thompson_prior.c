#include "learn/rivals/thompson_prior.h"

#include "mdp/plan/plan.h"

#include <string.h>

static ppr_status bind(const ppr_agent *agent, ppr_thompson_prior *prior) {
    ppr_store *store = agent->store;
    const uint64_t pairs = ppr_pairs(agent);
    TRY(ppr_design_open(agent, &prior->design));
    TRY(ppr_models_open(agent, 0, &prior->rows));
    TRY(ppr_store_doubles(store, "chances", prior->rows.first[pairs], &prior->chance));
    TRY(ppr_store_doubles(store, "reward fits", pairs * (prior->design.columns + 1), &prior->fit));
    TRY(ppr_store_doubles(store, "reward variances", pairs, &prior->variance));
    TRY(ppr_store_doubles(store, "reward scatter", pairs, &prior->scatter));
    return ppr_store_doubles(store, "firmness", pairs, &prior->firmness);
}

/* The firmness is that of the Dirichlet distribution whose draws differ as much as the sources do.
 * It is capped, as a task can differ where all the sources agree. */
static void measure_spread(const ppr_thompson_prior *prior, size_t pair,
                           const ppr_forecast *forecast, const double *means) {
    const double *pooled = &prior->chance[prior->rows.first[pair]];
    double known = 0;
    double between = 0;
    double most = 0;
    double scatter = 0;
    for (uint32_t source = 0; source < forecast->count; source++) {
        known += isnan(means[source]) ? 0 : 1;
        for (size_t row = 0; !isnan(means[source]) && row < forecast->rows; row++) {
            const double chance = forecast->chance[row * forecast->count + source];
            const double gap = forecast->reward[row * forecast->count + source] - means[source];
            between += (chance - pooled[row]) * (chance - pooled[row]);
            most += pooled[row] * (1 - pooled[row]);
            scatter += chance * gap * gap;
        }
    }
    constexpr double FIRMEST = 200;
    prior->scatter[pair] = scatter / fmax(known, 1);
    prior->firmness[pair] = between > 0 ? fmin(fmax(most / between - 1, 0.1), FIRMEST) : FIRMEST;
}

static ppr_status keep(const ppr_agent *agent, const ppr_usable *sources) {
    ppr_models models;
    ppr_regression regression;
    ppr_mdp average;
    ppr_thompson_prior prior;
    TRY(ppr_regression_prepare(agent, sources, &regression));
    TRY(ppr_models_gather(agent, sources, &models));
    TRY(ppr_models_average(sources->scratch, agent, &models, nullptr, &average));
    TRY(ppr_models_keep(agent, &models, false));
    TRY(bind(agent, &prior));
    memcpy(prior.chance, average.probability, average.first[ppr_pairs(agent)] * sizeof(double));
    double *means = NEW(sources->scratch, double, sources->count);
    TRY(ppr_pool_check(sources->scratch));
    for (size_t pair = 0; pair < ppr_pairs(agent); pair++) {
        const ppr_forecast forecast = ppr_models_forecast(&models, pair);
        for (uint32_t source = 0; source < sources->count; source++) {
            means[source] = ppr_forecast_reward(&forecast, source);
        }
        double *fit = &prior.fit[pair * (prior.design.columns + 1)];
        prior.variance[pair] = ppr_regression_fit(&regression, means, fit);
        measure_spread(&prior, pair, &forecast, means);
    }
    return PPR_OK;
}

ppr_status ppr_thompson_build(const ppr_agent *agent, ppr_tasks *sources) {
    return ppr_with_usable(agent, sources, PPR_KNOWS_MODEL, 0, keep);
}

ppr_status ppr_thompson_open(const ppr_agent *agent) {
    ppr_thompson_prior *prior = agent->shared;
    uint32_t *rank = nullptr;
    TRY(bind(agent, prior));
    TRY(SCRATCH(agent, prior->order, agent->states));
    TRY(SCRATCH(agent, rank, agent->states));
    const ppr_mdp pooled = {.states = agent->states,
                            .actions = agent->actions,
                            .first = prior->rows.first,
                            .next = prior->rows.next,
                            .probability = prior->chance};
    ppr_replan_order(&pooled, prior->order, rank);
    for (uint32_t i = 0; i < agent->states; i++) {
        rank[prior->order[i]] = i;
    }
    for (size_t pair = 0; pair < ppr_pairs(agent); pair++) {
        for (uint32_t row = pooled.first[pair]; row < pooled.first[pair + 1]; row++) {
            const uint32_t next = pooled.next[row];
            prior->loops |= next < agent->states && rank[next] >= rank[pair / agent->actions];
        }
    }
    return PPR_OK;
}

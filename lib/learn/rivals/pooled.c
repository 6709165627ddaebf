/* One policy for everyone: the optimum of the sources' average model. */
#include "learn/rivals/models.h"

#include <string.h>

static const char *const parameters[] = {MATCHING_PARAMETERS(5), nullptr};

/* With `match` it has the models, and otherwise only the answer. */
typedef struct shared {
    ppr_roster roster;
    ppr_models models;
    double *q;
} shared;

typedef struct own {
    double *q;
} own;

static ppr_status solve_average(ppr_pool *scratch, const ppr_agent *agent, const ppr_models *models,
                                const ppr_chosen *chosen, double *q) {
    ppr_mdp average;
    TRY(ppr_models_average(scratch, agent, models, chosen, &average));
    return ppr_solve_model(agent, &average, q);
}

static ppr_status keep(const ppr_agent *agent, const ppr_usable *sources) {
    ppr_models models;
    TRY(ppr_models_gather(agent, sources, &models));
    if (agent->parameters[MATCH] != 0) {
        TRY(ppr_roster_keep(agent, sources));
        return ppr_models_keep(agent, &models, true);
    }
    double *q = nullptr;
    TRY(ppr_store_doubles(agent->store, "q", ppr_pairs(agent), &q));
    return solve_average(sources->scratch, agent, &models, nullptr, q);
}

static ppr_status build(const ppr_agent *agent, ppr_tasks *sources) {
    return ppr_with_usable(agent, sources, PPR_KNOWS_MODEL, 0, keep);
}

static ppr_status open(const ppr_agent *agent) {
    shared *library = agent->shared;
    if (agent->parameters[MATCH] == 0) {
        return ppr_store_doubles(agent->store, "q", ppr_pairs(agent), &library->q);
    }
    TRY(ppr_roster_open(agent, &library->roster));
    return ppr_models_open(agent, library->roster.count, &library->models);
}

static ppr_status attach(const ppr_agent *agent, int32_t) {
    const shared *library = agent->shared;
    own *self = agent->own;
    self->q = library->q;
    if (agent->parameters[MATCH] == 0) {
        return PPR_OK;
    }
    ppr_chosen chosen;
    TRY(ppr_roster_choose(agent, &library->roster, &chosen));
    TRY(SCRATCH(agent, self->q, ppr_pairs(agent)));
    ppr_pool scratch = {.ctx = agent->context};
    const ppr_status status = solve_average(&scratch, agent, &library->models, &chosen, self->q);
    ppr_pool_clear(&scratch);
    return status;
}

static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    choice->scores = &((own *)agent->own)->q[(size_t)state * agent->actions];
    choice->reason = PPR_REASON_EXPERT;
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    memcpy(q, &((own *)agent->own)->q[(size_t)state * agent->actions], agent->actions * sizeof *q);
    return PPR_OK;
}

/* It learns nothing, but counts its steps, so that it can become a source that speaks of itself. */
const ppr_method ppr_method_pooled = {
    .size = sizeof(ppr_method),
    .name = "pooled",
    .summary = "The optimal policy of the sources' average model",
    .parameters = parameters,
    .shared_size = sizeof(shared),
    .own_size = sizeof(own),
    .build = build,
    .open = open,
    .attach = attach,
    .choose = choose,
    .values = values,
    .flags = PPR_METHOD_THREAD_SAFE | PPR_METHOD_EXPERIENCE,
};

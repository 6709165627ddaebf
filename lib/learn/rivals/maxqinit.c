/* MaxQInit (Abel et al.): Q-learning that starts from the sources' largest Q-values. */
#include "learn/q.h"
#include "learn/rivals/sources.h"

#include <string.h>

enum { ALPHA = AFTER_MATCHING, EPSILON };

static const char *const parameters[] = {
    MATCHING_PARAMETERS(5),
    [ALPHA] = "alpha=0.05 real(0,1) Learning rate",
    [EPSILON] = "epsilon=0.01 real(0,1) Chance of a random action",
    nullptr,
};

/* With `match` it has a table for each source, and otherwise only their maximum. */
typedef struct shared {
    ppr_roster roster;
    double *q;
} shared;

typedef struct own {
    double *q;
    double *tried;
} own;

static ppr_status open(const ppr_agent *agent) {
    shared *library = agent->shared;
    TRY(ppr_roster_open(agent, &library->roster));
    const uint64_t tables = agent->parameters[MATCH] != 0 ? library->roster.count : 1;
    return ppr_store_doubles(agent->store, "q", tables * ppr_pairs(agent), &library->q);
}

static ppr_status keep(const ppr_agent *agent, const ppr_usable *sources) {
    TRY(ppr_roster_keep(agent, sources));
    TRY(open(agent));
    double *q = ((shared *)agent->shared)->q;
    const size_t pairs = ppr_pairs(agent);
    for (size_t source = 0; source < sources->count; source++) {
        const bool apart = agent->parameters[MATCH] != 0;
        double *table = apart ? &q[source * pairs] : q;
        for (size_t pair = 0; pair < pairs; pair++) {
            const double value =
                isfinite(sources->q[source][pair]) ? sources->q[source][pair] : NAN;
            table[pair] = apart || source == 0 ? value : fmax(table[pair], value);
        }
    }
    return PPR_OK;
}

static ppr_status build(const ppr_agent *agent, ppr_tasks *sources) {
    return ppr_with_usable(agent, sources, PPR_KNOWS_VALUES, 0, keep);
}

/* The largest of the chosen sources' values, or NaN if none has one. */
static double largest(const ppr_agent *agent, const ppr_chosen *chosen, size_t pair) {
    const double *q = ((shared *)agent->shared)->q;
    if (agent->parameters[MATCH] == 0) {
        return q[pair];
    }
    double value = NAN;
    for (uint32_t i = 0; i < chosen->count; i++) {
        value = fmax(value, q[chosen->source[i] * ppr_pairs(agent) + pair]);
    }
    return value;
}

/* A pair that no source knows starts as the best of its state, or else as the mean of all. What a
 * learner that has moved has tried is kept. */
static void initialise(const ppr_agent *agent, const ppr_chosen *chosen, double *start) {
    const own *self = agent->own;
    double known = 0;
    double mean = 0;
    for (size_t pair = 0; pair < ppr_pairs(agent); pair++) {
        start[pair] = largest(agent, chosen, pair);
        if (!isnan(start[pair])) {
            known++;
            mean += (start[pair] - mean) / known;
        }
    }
    for (uint32_t state = 0; state < agent->states; state++) {
        const double best = ppr_q_best(agent, start, state);
        const double guess = best > -INFINITY ? best : mean;
        for (uint32_t action = 0; action < agent->actions; action++) {
            const size_t pair = (size_t)state * agent->actions + action;
            if (self->tried[pair] == 0) {
                self->q[pair] = isnan(start[pair]) ? guess : start[pair];
            }
        }
    }
}

static ppr_status attach(const ppr_agent *agent, int32_t origin) {
    own *self = agent->own;
    TRY(ppr_store_table(agent->store, "q", &self->q));
    TRY(ppr_store_table(agent->store, "tried", &self->tried));
    if (origin != PPR_ORIGIN_LOADED) {
        ppr_chosen chosen;
        double *start = nullptr;
        TRY(ppr_roster_choose(agent, &((shared *)agent->shared)->roster, &chosen));
        TRY(SCRATCH(agent, start, ppr_pairs(agent)));
        initialise(agent, &chosen, start);
        ppr_pool_release(agent->store->pool, start);
    }
    return PPR_OK;
}

static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    choice->scores = &((own *)agent->own)->q[(size_t)state * agent->actions];
    choice->explore = agent->parameters[EPSILON];
    return PPR_OK;
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *transition) {
    const own *self = agent->own;
    const size_t pair = (size_t)transition->state * agent->actions + transition->action;
    const double before = self->q[pair];
    ppr_q_update(agent, self->q, agent->parameters[ALPHA], transition);
    const bool whole = !isnan(transition->reward) && transition->next_state != PPR_NONE;
    self->tried[pair] = self->tried[pair] != 0 || whole || self->q[pair] != before;
    return PPR_OK;
}

static ppr_status advise(const ppr_agent *agent, uint32_t state, double *scores) {
    const own *self = agent->own;
    memcpy(scores, &self->q[(size_t)state * agent->actions], agent->actions * sizeof *scores);
    return PPR_OK;
}

/* In a state that it never saw, the values are only the sources' optimism. */
static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    const bool seen = ppr_q_best(agent, ((own *)agent->own)->tried, state) > 0;
    return seen ? advise(agent, state, q) : PPR_OK;
}

const ppr_method ppr_method_maxqinit = {
    .size = sizeof(ppr_method),
    .name = "maxqinit",
    .summary = "Q-learning from the sources' largest Q-values",
    .parameters = parameters,
    .shared_size = sizeof(shared),
    .own_size = sizeof(own),
    .build = build,
    .open = open,
    .attach = attach,
    .choose = choose,
    .update = update,
    .update_part = update,
    .values = values,
    .advise = advise,
    .flags = PPR_METHOD_THREAD_SAFE,
};

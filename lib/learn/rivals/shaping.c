/* Policy transfer by reward shaping (Brys et al.), and its policy-invariant form (Behboudian et
 * al.). The shaped Q-values are linear in the reward, so they are kept as the task's part and the
 * advice's part. The advice can then be scaled to rewards that are not known in advance. */
#include "learn/q.h"
#include "learn/rivals/sources.h"

enum { FORM = AFTER_MATCHING, WEIGHT, SCALE, PRIME, FADE, ALPHA, BETA, EPSILON };
enum { DYNAMIC, INVARIANT };

static const char *const parameters[] = {
    MATCHING_PARAMETERS(5),
    [FORM] = "form=dynamic word(dynamic,invariant) Shapes the rewards, or only the choices",
    [WEIGHT] = "weight=3 real(0,1e100) What following the advice is worth, in units of scale",
    [SCALE] = "scale=auto real(0,1e100) The size of a reward; auto is the mean size of those seen",
    [PRIME] = "prime=yes word(no,yes) Starts the potential at the advice, and not at 0",
    [FADE] = "fade=100 whole(1,inf) Episodes over which the invariant form's advice falls to 0",
    [ALPHA] = "alpha=0.3 real(0,1) Learning rate",
    [BETA] = "beta=0.1 real(0,1) Learning rate of the potential",
    [EPSILON] = "epsilon=0.01 real(0,1) Chance of a random action",
    nullptr,
};

/* With `match` it has each source's policy, and otherwise only the advice. */
typedef struct shared {
    ppr_roster roster;
    uint32_t *policies;
    double *advice;
} shared;

enum { REWARDS, MEAN_SIZE, FACTS };

typedef struct own {
    double *advice; /* The share of the sources that take each action. */
    double *q;
    double *shaped;    /* What the shaping has added to `q`, before it is scaled. */
    double *potential; /* Φ. */
    double *facts;
    double *scores;
} own;

static void add_votes(const ppr_agent *agent, const uint32_t *policy, double *votes) {
    for (size_t state = 0; state < agent->states; state++) {
        if (policy[state] != PPR_NONE) {
            votes[state * agent->actions + policy[state]]++;
        }
    }
}

static void share_out(const ppr_agent *agent, double *votes) {
    for (double *row = votes; row < votes + ppr_pairs(agent); row += agent->actions) {
        double total = 0;
        for (uint32_t action = 0; action < agent->actions; action++) {
            total += row[action];
        }
        for (uint32_t action = 0; total > 0 && action < agent->actions; action++) {
            row[action] /= total;
        }
    }
}

static ppr_status keep(const ppr_agent *agent, const ppr_usable *sources) {
    shared library;
    TRY(ppr_roster_keep(agent, sources));
    if (agent->parameters[MATCH] != 0) {
        return ppr_policies_bind(agent, sources->count, sources->policy, &library.policies);
    }
    TRY(ppr_store_doubles(agent->store, "advice", ppr_pairs(agent), &library.advice));
    for (uint32_t source = 0; source < sources->count; source++) {
        add_votes(agent, sources->policy[source], library.advice);
    }
    share_out(agent, library.advice);
    return PPR_OK;
}

static ppr_status build(const ppr_agent *agent, ppr_tasks *sources) {
    return ppr_with_usable(agent, sources, PPR_KNOWS_POLICY, 0, keep);
}

static ppr_status open(const ppr_agent *agent) {
    shared *library = agent->shared;
    TRY(ppr_roster_open(agent, &library->roster));
    return agent->parameters[MATCH] != 0
               ? ppr_policies_bind(agent, library->roster.count, nullptr, &library->policies)
               : ppr_store_doubles(agent->store, "advice", ppr_pairs(agent), &library->advice);
}

static ppr_status find_advice(const ppr_agent *agent) {
    const shared *library = agent->shared;
    own *self = agent->own;
    self->advice = library->advice;
    if (agent->parameters[MATCH] != 0) {
        ppr_chosen chosen;
        TRY(ppr_roster_choose(agent, &library->roster, &chosen));
        TRY(SCRATCH(agent, self->advice, ppr_pairs(agent)));
        for (uint32_t i = 0; i < chosen.count; i++) {
            add_votes(agent, &library->policies[(size_t)chosen.source[i] * agent->states],
                      self->advice);
        }
        share_out(agent, self->advice);
    }
    return PPR_OK;
}

static ppr_status attach(const ppr_agent *agent, int32_t origin) {
    own *self = agent->own;
    TRY(find_advice(agent));
    TRY(ppr_store_table(agent->store, "q", &self->q));
    TRY(ppr_store_doubles(agent->store, "shaped", ppr_pairs(agent), &self->shaped));
    TRY(ppr_store_doubles(agent->store, "potential", ppr_pairs(agent), &self->potential));
    TRY(ppr_store_doubles(agent->store, "facts", FACTS, &self->facts));
    TRY(SCRATCH(agent, self->scores, agent->actions));
    const bool primes = origin != PPR_ORIGIN_LOADED && agent->parameters[PRIME] != 0;
    for (size_t pair = 0; primes && pair < ppr_pairs(agent); pair++) {
        self->shaped[pair] = self->advice[pair];
        self->potential[pair] = -self->advice[pair];
    }
    return PPR_OK;
}

/* Until a reward other than 0 is seen, the advice alone decides, and any scale will do. */
static ppr_status score(const ppr_agent *agent, uint32_t state, double *scores) {
    const own *self = agent->own;
    const double *given = agent->parameters;
    const double seen = self->facts[MEAN_SIZE] > 0 ? self->facts[MEAN_SIZE] : 1;
    const double scale = given[WEIGHT] * (isnan(given[SCALE]) ? seen : given[SCALE]);
    const double xi = fmax(1 - fmax((double)agent->episode - 1, 0) / given[FADE], 0);
    for (uint32_t action = 0; action < agent->actions; action++) {
        const size_t pair = (size_t)state * agent->actions + action;
        const double bias =
            (int)given[FORM] == DYNAMIC ? self->shaped[pair] : -xi * self->potential[pair];
        scores[action] = ppr_allowed(agent, pair) ? self->q[pair] + scale * bias : NAN;
    }
    return PPR_OK;
}

static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    const own *self = agent->own;
    choice->scores = self->scores;
    choice->explore = agent->parameters[EPSILON];
    return score(agent, state, self->scores);
}

/* An outcome may come before the next decision or long after, so a′ is the greedy action. */
static size_t next_pair(const ppr_agent *agent, uint32_t state) {
    double *scores = ((own *)agent->own)->scores;
    score(agent, state, scores);
    uint32_t best = 0;
    for (uint32_t action = 1; action < agent->actions; action++) {
        best = isnan(scores[best]) || scores[action] > scores[best] ? action : best;
    }
    return (size_t)state * agent->actions + best;
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *transition) {
    const own *self = agent->own;
    const double alpha = agent->parameters[ALPHA];
    const double discount = transition->ending != PPR_TERMINAL ? agent->discount : 0;
    if (isnan(transition->reward) || (discount > 0 && transition->next_state == PPR_NONE)) {
        return PPR_OK;
    }
    self->facts[REWARDS]++;
    self->facts[MEAN_SIZE] +=
        (fabs(transition->reward) - self->facts[MEAN_SIZE]) / self->facts[REWARDS];

    const size_t pair = (size_t)transition->state * agent->actions + transition->action;
    const size_t next = discount > 0 ? next_pair(agent, transition->next_state) : pair;
    const double before = self->potential[pair];
    self->potential[pair] +=
        agent->parameters[BETA] * (-self->advice[pair] + discount * self->potential[next] - before);
    if ((int)agent->parameters[FORM] == INVARIANT) {
        ppr_q_update(agent, self->q, alpha, transition);
        return PPR_OK;
    }
    const double shaping = discount * self->potential[next] - before;
    self->shaped[pair] += alpha * (shaping + discount * self->shaped[next] - self->shaped[pair]);
    self->q[pair] += alpha * (transition->reward + discount * self->q[next] - self->q[pair]);
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    ppr_q_report(agent, ((own *)agent->own)->q, state, q);
    return PPR_OK;
}

const ppr_method ppr_method_shaping = {
    .size = sizeof(ppr_method),
    .name = "shaping",
    .summary = "Q-learning with rewards shaped by the sources' policies",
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
    .advise = score,
    .flags = PPR_METHOD_THREAD_SAFE,
};

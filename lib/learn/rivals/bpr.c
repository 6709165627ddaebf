/* Bayesian policy reuse (Rosman, Hawasly and Ramamoorthy): acting on a belief over the sources. */
#include "learn/rivals/bpr.h"

static const char *const parameters[] = {
    MATCHING_PARAMETERS,
    [SIGNAL] = "signal=step word(step,return) What updates the belief",
    [SELECT] = "select=auto word(auto,values,utility,sample,improvement) How the belief is used",
    [TEMPER] = "temper=1 real(0,1) The power that the likelihood is raised to",
    [FLOOR] = "floor=0.001 real(0,1) Least chance of a successor, as a share of the best source's",
    [MISFIT] = "misfit=0.3 real(0,1000) Expected error of the nearest source, in their deviations",
    [EPSILON] = "epsilon=0 real(0,1) Chance of a random action",
    [POLICIES] = "policies=32 whole(1,inf) Most policies whose returns are worked out",
    nullptr,
};

typedef struct own {
    ppr_belief belief;
    ppr_bandit bandit; /* Over the library's policies, if it has any. */
    double *scores;
} own;

static ppr_status weighted_values(const ppr_agent *agent, uint32_t state, double *q) {
    const ppr_bpr_library *library = agent->shared;
    const ppr_belief *belief = &((own *)agent->own)->belief;
    for (uint32_t action = 0; action < agent->actions; action++) {
        const size_t pair = (size_t)state * agent->actions + action;
        const double *theirs = &library->q[pair * library->roster.count];
        double weight = 0;
        double sum = 0;
        for (uint32_t i = 0; i < belief->chosen.count; i++) {
            const double value = theirs[belief->chosen.source[i]];
            weight += isnan(value) ? 0 : belief->weights[i];
            sum += isnan(value) ? 0 : belief->weights[i] * value;
        }
        q[action] = weight > 0 ? sum / weight : NAN;
    }
    return PPR_OK;
}

/* A policy's expected return or, unless `bar` is NaN, its chance of a return above that. */
static double promise(const ppr_agent *agent, uint32_t policy, double bar) {
    const ppr_bpr_library *library = agent->shared;
    const ppr_belief *belief = &((own *)agent->own)->belief;
    double sum = 0;
    for (uint32_t i = 0; i < belief->chosen.count; i++) {
        const size_t cell = (size_t)policy * library->roster.count + belief->chosen.source[i];
        const double mean = library->means[cell];
        const double width = sqrt(2 * library->variances[cell]) + 1e-9 * fabs(bar) + 1e-300;
        sum += belief->weights[i] * (isnan(bar) ? mean : erfc((bar - mean) / width) / 2);
    }
    return sum;
}

static void pick_policy(const ppr_agent *agent) {
    const ppr_bpr_library *library = agent->shared;
    const own *self = agent->own;
    double *scores = self->bandit.scores;
    const int rule = ppr_bpr_rule(agent);
    double best = -INFINITY;
    for (uint32_t policy = 0; policy < library->policy_count; policy++) {
        scores[policy] = rule == SELECT_SAMPLE ? 0 : promise(agent, policy, NAN);
        best = fmax(best, scores[policy]);
    }
    for (uint32_t i = 0; rule == SELECT_SAMPLE && i < self->belief.chosen.count; i++) {
        scores[library->own_policy[self->belief.chosen.source[i]]] += self->belief.weights[i];
    }
    for (uint32_t policy = 0; rule != SELECT_UTILITY && policy < library->policy_count; policy++) {
        scores[policy] = rule == SELECT_SAMPLE ? log(scores[policy]) : promise(agent, policy, best);
    }
    ppr_bandit_draw(agent, &self->bandit, rule == SELECT_SAMPLE ? 1 : INFINITY);
}

static ppr_status begin_episode(const ppr_agent *agent) {
    own *self = agent->own;
    if (self->bandit.arms.bandits > 0) {
        ppr_bandit_settle(agent, &self->bandit);
        if (agent->parameters[SIGNAL] == SIGNAL_RETURN) {
            ppr_belief_from_returns(agent, &self->belief, &self->bandit);
        }
        pick_policy(agent);
    }
    return PPR_OK;
}

static ppr_status attach(const ppr_agent *agent, int32_t origin) {
    own *self = agent->own;
    TRY(SCRATCH(agent, self->scores, agent->actions));
    TRY(ppr_belief_attach(agent, &self->belief, origin));
    TRY(ppr_bandit_attach(agent, &self->bandit, ((ppr_bpr_library *)agent->shared)->policy_count));
    if (agent->parameters[SIGNAL] == SIGNAL_RETURN) {
        ppr_belief_from_returns(agent, &self->belief, &self->bandit);
    }
    return PPR_OK;
}

/* Where the episode's policy is silent or masked, the weighted values stand in. */
static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    const ppr_bpr_library *library = agent->shared;
    const own *self = agent->own;
    choice->scores = self->scores;
    choice->reason = PPR_REASON_EXPERT;
    choice->explore = agent->parameters[EPSILON];
    TRY(weighted_values(agent, state, self->scores));
    if (self->bandit.arms.bandits > 0) {
        const size_t policy = ppr_arms_drawn(agent, &self->bandit.arms, 0);
        const uint32_t action = library->policies[policy * agent->states + state];
        if (action != PPR_NONE) {
            self->scores[action] = INFINITY;
        }
    }
    return PPR_OK;
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *transition) {
    const own *self = agent->own;
    if (agent->parameters[SIGNAL] == SIGNAL_STEP) {
        ppr_belief_see(agent, &self->belief, transition);
    } else {
        ppr_arms_reward(agent, &self->bandit.arms, transition);
    }
    return PPR_OK;
}

const ppr_method ppr_method_bpr = {
    .size = sizeof(ppr_method),
    .name = "bpr",
    .summary = "Bayesian policy reuse",
    .parameters = parameters,
    .shared_size = sizeof(ppr_bpr_library),
    .own_size = sizeof(own),
    .build = ppr_bpr_build,
    .open = ppr_bpr_open,
    .attach = attach,
    .begin_episode = begin_episode,
    .choose = choose,
    .update = update,
    .update_part = update,
    .values = weighted_values,
    .flags = PPR_METHOD_THREAD_SAFE | PPR_METHOD_EXPERIENCE,
};

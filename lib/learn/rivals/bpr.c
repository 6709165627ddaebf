/* Bayesian policy reuse (Rosman, Hawasly and Ramamoorthy): acting on a belief over the sources. */
#include "learn/rivals/bpr.h"

#include "base/random.h"
#include "transfer/tasks.h"

static const char *const parameters[] = {
    MATCHING_PARAMETERS(16),
    [SIGNAL] = "signal=step word(step,return) What updates the belief",
    [SELECT] = "select=auto word(auto,values,utility,sample,improvement) How the belief is used",
    [TEMPER] = "temper=0.75 real(0,1) The power that the likelihood is raised to",
    [FLOOR] = "floor=0.001 real(0,1) Least chance of a successor, as a share of the best source's",
    [MISFIT] = "misfit=0.1 real(0,1000) Expected error of the nearest source, in their deviations",
    [UNSTICK] = "unstick=yes word(no,yes) Follows one drawn source when it circles to no avail",
    [EPSILON] = "epsilon=0 real(0,1) Chance of a random action",
    [POLICIES] = "policies=32 whole(1,inf) Most policies whose returns are worked out",
    nullptr,
};

typedef struct own {
    ppr_belief belief;
    ppr_bandit bandit; /* Over the library's policies, if it has any. */
    double *scores;
    /* A spell lasts until the belief changes, the episode ends or a guide is drawn. For each state,
     * the last one in which it was left; and then the current one. */
    double *spells;
    uint32_t *guide; /* The chosen source being followed, or PPR_NONE. */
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

static void begin_spell(const ppr_agent *agent, uint32_t guide) {
    const own *self = agent->own;
    self->spells[agent->states]++;
    *self->guide = guide;
}

/* Sources that pull different ways can make a peak in the weighted values where none has its goal.
 * A learner that comes back to a state, and has learned nothing on the way, may be on one. */
static void watch_for_circles(const ppr_agent *agent, const ppr_transition *transition) {
    const own *self = agent->own;
    const ppr_belief *belief = &self->belief;
    const double spell = self->spells[agent->states];
    self->spells[transition->state] = spell;
    if (transition->next_state < agent->states && self->spells[transition->next_state] == spell) {
        double unit = ppr_random_unit(agent->random);
        begin_spell(agent, ppr_pick(belief->weights, belief->chosen.count, &unit));
    }
}

static ppr_status begin_episode(const ppr_agent *agent) {
    own *self = agent->own;
    begin_spell(agent, PPR_NONE);
    if (self->bandit.arms.bandits > 0) {
        ppr_arms_settle(agent, &self->bandit.arms);
        if (ppr_bpr_by_returns(agent)) {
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
    TRY(ppr_store_doubles(agent->store, "spells", agent->states + 1ULL, &self->spells));
    TRY(ppr_store_indices(agent->store, "guide", 1, self->belief.chosen.count, &self->guide));
    if (origin != PPR_ORIGIN_LOADED) {
        begin_spell(agent, PPR_NONE);
    }
    TRY(ppr_bandit_attach(agent, &self->bandit, ((ppr_bpr_library *)agent->shared)->policy_count));
    if (ppr_bpr_by_returns(agent)) {
        ppr_belief_from_returns(agent, &self->belief, &self->bandit);
    }
    return PPR_OK;
}

/* What the episode's policy, or the guide, does in a state; PPR_NONE if there is neither. */
static uint32_t followed(const ppr_agent *agent, uint32_t state) {
    const ppr_bpr_library *library = agent->shared;
    const own *self = agent->own;
    if (self->bandit.arms.bandits > 0) {
        const size_t policy = ppr_arms_drawn(agent, &self->bandit.arms, 0);
        return library->policies[policy * agent->states + state];
    }
    if (*self->guide == PPR_NONE) {
        return PPR_NONE;
    }
    const double *q = &library->q[self->belief.chosen.source[*self->guide]];
    for (uint32_t action = 0; action < agent->actions; action++) {
        self->scores[action] = q[((size_t)state * agent->actions + action) * library->roster.count];
    }
    return ppr_best_action(self->scores, agent->actions);
}

/* Where what it follows is silent or masked, the weighted values stand in. */
static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    double *scores = ((own *)agent->own)->scores;
    const uint32_t action = followed(agent, state);
    TRY(weighted_values(agent, state, scores));
    if (action != PPR_NONE) {
        scores[action] = INFINITY;
    }
    choice->scores = scores;
    choice->reason = PPR_REASON_EXPERT;
    choice->explore = agent->parameters[EPSILON];
    return PPR_OK;
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *transition) {
    const own *self = agent->own;
    if (ppr_bpr_by_returns(agent)) {
        ppr_arms_reward(agent, &self->bandit.arms, transition);
    } else if (ppr_belief_see(agent, &self->belief, transition)) {
        begin_spell(agent, PPR_NONE);
    } else if (agent->parameters[UNSTICK] != 0 && self->belief.chosen.count > 1) {
        watch_for_circles(agent, transition);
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

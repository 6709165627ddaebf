/* PRQ-Learning with the π-reuse strategy (Fernández and Veloso). */
#include "learn/q.h"
#include "learn/rivals/plpr.h"
#include "learn/rivals/reuse.h"
#include "learn/softmax.h"

enum { PLPR = AFTER_MATCHING, DELTA, PSI, UPSILON, DELTA_TAU, ALPHA, EPSILON };

static const char *const parameters[] = {
    MATCHING_PARAMETERS(5),
    [PLPR] = "plpr=no word(no,yes) Keeps a source's policy only if those before it fall short",
    [DELTA] = "delta=0.5 real(0,1) The share of a source's own gain that is not falling short",
    [PSI] = "psi=1 real(0,1) Chance of following the old policy at an episode's first step",
    [UPSILON] =
        "upsilon=auto real(0,1) Multiplies that chance at each step; auto suits the horizon",
    [DELTA_TAU] = "delta_tau=auto real(0,1e300) Sharpens the choice of policy after each episode",
    [ALPHA] = "alpha=0.1 real(0,1) Learning rate",
    [EPSILON] = "epsilon=0 real(0,1) Chance of a random action under its own policy",
    nullptr,
};

typedef struct shared {
    ppr_roster roster;
    uint32_t *policies;
} shared;

/* There is an arm for each chosen source, and then one for the learner's own policy. */
typedef struct own {
    double *q;
    ppr_chosen chosen;
    ppr_bandit bandit;
} own;

static ppr_status keep(const ppr_agent *agent, const ppr_usable *sources) {
    ppr_usable kept = *sources;
    if (agent->parameters[PLPR] != 0) {
        TRY(ppr_plpr(agent, sources, agent->parameters[DELTA], &kept.count));
    }
    uint32_t *policies = nullptr;
    TRY(ppr_roster_keep(agent, &kept));
    return ppr_policies_bind(agent, kept.count, kept.policy, &policies);
}

static ppr_status build(const ppr_agent *agent, ppr_tasks *sources) {
    const uint32_t wanted = agent->parameters[PLPR] != 0 ? PPR_KNOWS_MODEL : 0;
    return ppr_with_usable(agent, sources, PPR_KNOWS_POLICY, wanted, keep);
}

static ppr_status open(const ppr_agent *agent) {
    shared *library = agent->shared;
    TRY(ppr_roster_open(agent, &library->roster));
    return ppr_policies_bind(agent, library->roster.count, nullptr, &library->policies);
}

static ppr_status attach(const ppr_agent *agent, int32_t) {
    own *self = agent->own;
    TRY(ppr_store_table(agent->store, "q", &self->q));
    TRY(ppr_roster_choose(agent, &((shared *)agent->shared)->roster, &self->chosen));
    return ppr_bandit_attach(agent, &self->bandit, self->chosen.count + 1);
}

/* Sets each arm's W, and returns τ. The paper starts W at 0 and gives Δτ in units of its rewards.
 * For `auto`, an untried arm is as good as the average tried one, and τ is in units of their
 * spread; the learner's own arm waits until there is something for it to have learned. */
static double score_arms(const ppr_agent *agent) {
    const own *self = agent->own;
    const uint32_t arms = self->chosen.count + 1;
    double tried = 0;
    double mean = 0;
    double squares = 0;
    for (uint32_t arm = 0; arm < arms; arm++) {
        const double gap = ppr_bandit_mean(&self->bandit, arm) - mean;
        if (!isnan(gap)) {
            tried++;
            mean += gap / tried;
            squares += gap * gap * (tried - 1) / tried;
        }
    }
    const bool automatic = isnan(agent->parameters[DELTA_TAU]);
    for (uint32_t arm = 0; arm < arms; arm++) {
        const double earned = ppr_bandit_mean(&self->bandit, arm);
        self->bandit.scores[arm] = !isnan(earned) ? earned : automatic ? mean : 0;
    }
    if (automatic && tried == 0 && arms > 1) {
        self->bandit.scores[arms - 1] = NAN;
    }
    const double step = squares > 0 ? 0.5 / sqrt(squares / tried) : 0;
    return fmax((double)agent->episode - 1, 0) * (automatic ? step : agent->parameters[DELTA_TAU]);
}

static ppr_status begin_episode(const ppr_agent *agent) {
    const own *self = agent->own;
    ppr_arms_settle(agent, &self->bandit.arms);
    ppr_bandit_draw(agent, &self->bandit, score_arms(agent));
    return PPR_OK;
}

static uint32_t advice_of(const ppr_agent *agent, uint32_t arm, uint32_t state) {
    const ppr_chosen *chosen = &((own *)agent->own)->chosen;
    const uint32_t *policies = ((shared *)agent->shared)->policies;
    return arm < chosen->count ? policies[(size_t)chosen->source[arm] * agent->states + state]
                               : PPR_NONE;
}

static double upsilon(const ppr_agent *agent) {
    if (!isnan(agent->parameters[UPSILON])) {
        return agent->parameters[UPSILON];
    }
    const uint64_t horizon = ppr_domain_horizon(agent->domain);
    return 1 - 0.02 / (horizon > 0 ? (double)horizon : fmin(1 / (1 - agent->discount), 1000));
}

/* π-reuse: the old policy with chance ψ, and else ε-greedy with ε = ψ. */
static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    const own *self = agent->own;
    const uint32_t arm = ppr_arms_drawn(agent, &self->bandit.arms, 0);
    choice->scores = &self->q[(size_t)state * agent->actions];
    choice->explore = agent->parameters[EPSILON];
    choice->expert_action = advice_of(agent, arm, state);
    if (choice->expert_action != PPR_NONE) {
        choice->expert = agent->parameters[PSI] * ppr_power(upsilon(agent), agent->step);
        choice->explore = choice->expert;
    }
    return PPR_OK;
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *transition) {
    const own *self = agent->own;
    ppr_q_update(agent, self->q, agent->parameters[ALPHA], transition);
    ppr_arms_reward(agent, &self->bandit.arms, transition);
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    ppr_q_report(agent, ((own *)agent->own)->q, state, q);
    return PPR_OK;
}

/* The arm with the best W speaks. */
static ppr_status advise(const ppr_agent *agent, uint32_t state, double *scores) {
    const own *self = agent->own;
    score_arms(agent);
    uint32_t best = 0;
    for (uint32_t arm = 1; arm <= self->chosen.count; arm++) {
        best = self->bandit.scores[arm] > self->bandit.scores[best] ? arm : best;
    }
    const uint32_t action = advice_of(agent, best, state);
    if (action == PPR_NONE) {
        return values(agent, state, scores);
    }
    scores[action] = 1;
    return PPR_OK;
}

const ppr_method ppr_method_prq = {
    .size = sizeof(ppr_method),
    .name = "prq",
    .summary = "Probabilistic policy reuse: PRQ-Learning on a library grown by PLPR",
    .parameters = parameters,
    .shared_size = sizeof(shared),
    .own_size = sizeof(own),
    .build = build,
    .open = open,
    .attach = attach,
    .begin_episode = begin_episode,
    .choose = choose,
    .update = update,
    .update_part = update,
    .values = values,
    .advise = advise,
    .flags = PPR_METHOD_THREAD_SAFE,
};

/* Partial policy reuse as Saponaro and Decker have it: their Algorithm 4. */
#include "learn/arms.h"
#include "learn/methods.h"
#include "learn/q.h"
#include "learn/softmax.h"
#include "transfer/core.h"

enum { HEIGHT, GROUP_HEIGHT, PRUNE, THETA, PHI, COOLING, DELTA_TAU, ALPHA, EPSILON };

static const char *const parameters[] = {
    [HEIGHT] = "height=inf whole(0,inf) Cuts the trees before states are partitioned",
    [GROUP_HEIGHT] = "group_height=inf whole(0,inf) Cuts them again before sources are grouped",
    [PRUNE] = "prune=no word(no,yes) Error-based pruning, which the paper does not use",
    [THETA] = "theta=0.1 real(0,inf) Gain that a policy must bring to join the library",
    [PHI] = "phi=1 real(0,1) Chance of following the expert at an episode's first step",
    [COOLING] = "cooling=0.99 real(0,1) Multiplies that chance at each step",
    [DELTA_TAU] = "delta_tau=1 real(0,inf) Sharpens the choice among experts after each episode",
    [ALPHA] = "alpha=0.1 real(0,1) Learning rate",
    [EPSILON] = "epsilon=0.1 real(0,1) Chance of a random action when not following the expert",
    nullptr,
};

typedef struct own {
    double *q;
    /* The task's candidates: partition p has those from first[p] to first[p + 1]. */
    uint32_t *first;
    const uint32_t **candidates;
    uint32_t *bandit; /* For each partition; PPR_NONE if there is nothing to choose between. */
    ppr_arms arms;
} own;

static uint32_t height_of(double parameter) {
    return parameter < PPR_NONE ? (uint32_t)parameter : PPR_NONE;
}

static ppr_status build(const ppr_agent *agent, ppr_tasks *sources) {
    ppr_tree_options options;
    ppr_tree_options_init(&options, sizeof options);
    options.height = height_of(agent->parameters[HEIGHT]);
    options.prune = agent->parameters[PRUNE] != 0;
    ppr_partitions *partitions = ppr_retain(ppr_tasks_expert(sources));
    if (partitions == nullptr) {
        TRY(ppr_partitions_learn(agent->context, sources, &options, &partitions));
    }
    const double height = fmin(agent->parameters[HEIGHT], agent->parameters[GROUP_HEIGHT]);
    ppr_status status = PPR_OK;
    if (height < INFINITY) {
        ppr_partitions *cut = nullptr;
        status = ppr_partitions_cut(agent->context, partitions, height_of(height), &cut);
        ppr_partitions_free(partitions);
        partitions = cut;
    }
    if (status == PPR_OK) {
        status = ppr_core_build(agent, sources, partitions, agent->parameters[THETA]);
    }
    ppr_partitions_free(partitions);
    return status;
}

static ppr_status open(const ppr_agent *agent) {
    return ppr_core_open(agent, agent->shared);
}

/* Collects the policies of every leaf that the task's features reach in partition `p`. */
static ppr_status find_candidates(const ppr_agent *agent, uint32_t p, uint32_t **reached) {
    const ppr_core *core = agent->shared;
    own *self = agent->own;
    ppr_pool *pool = agent->store->pool;
    const ppr_tree *tree =
        ppr_partitions_tree(agent->partitions, core->states[core->first_state[p]]);
    size_t count = ppr_tree_leaves(tree);
    TRY(GROW(pool, *reached, count));
    TRY(ppr_tree_reach(agent->context, tree, agent->features, *reached, nullptr, count, &count));
    uint32_t end = self->first[p];
    for (size_t i = 0; i < count; i++) {
        const uint32_t *range = &core->first_policy[core->first_leaf[p] + (*reached)[i]];
        TRY(GROW(pool, self->candidates, end + range[1] - range[0]));
        for (uint32_t policy = range[0]; policy < range[1]; policy++) {
            self->candidates[end++] = core->policy[policy];
        }
    }
    self->first[p + 1] = end;
    return PPR_OK;
}

static ppr_status attach(const ppr_agent *agent, int32_t) {
    const ppr_core *core = agent->shared;
    own *self = agent->own;
    uint32_t *first_arm = nullptr;
    TRY(ppr_store_table(agent->store, "q", &self->q));
    TRY(SCRATCH(agent, self->first, core->partitions + 1ULL));
    TRY(SCRATCH(agent, self->bandit, core->partitions));
    TRY(SCRATCH(agent, first_arm, core->partitions + 1ULL));
    uint32_t *reached = nullptr;
    uint32_t bandits = 0;
    for (uint32_t p = 0; p < core->partitions; p++) {
        TRY(find_candidates(agent, p, &reached));
        const uint32_t count = self->first[p + 1] - self->first[p];
        self->bandit[p] = count > 1 ? bandits : PPR_NONE;
        if (count > 1) {
            first_arm[bandits + 1] = first_arm[bandits] + count;
            bandits++;
        }
    }
    return ppr_arms_attach(agent, &self->arms, bandits, first_arm);
}

static double tau(const ppr_agent *agent) {
    return agent->parameters[DELTA_TAU] * (double)(agent->episode > 0 ? agent->episode - 1 : 0);
}

static ppr_status begin_episode(const ppr_agent *agent) {
    const own *self = agent->own;
    ppr_arms_settle(agent, &self->arms);
    ppr_arms_draw(agent, &self->arms, tau(agent));
    return PPR_OK;
}

static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    const ppr_core *core = agent->shared;
    const own *self = agent->own;
    choice->scores = &self->q[(size_t)state * agent->actions];
    choice->explore = agent->parameters[EPSILON];
    const uint32_t p = ppr_partitions_of(agent->partitions, state);
    if (self->first[p] < self->first[p + 1]) {
        const uint32_t bandit = self->bandit[p];
        const uint32_t arm = bandit != PPR_NONE ? ppr_arms_drawn(agent, &self->arms, bandit) : 0;
        choice->expert_action = self->candidates[self->first[p] + arm][core->rank[state]];
        choice->expert =
            agent->parameters[PHI] * ppr_power(agent->parameters[COOLING], agent->step);
    }
    return PPR_OK;
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *transition) {
    own *self = agent->own;
    ppr_q_update(agent, self->q, agent->parameters[ALPHA], transition);
    ppr_arms_reward(agent, &self->arms, transition);
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    ppr_q_report(agent, ((own *)agent->own)->q, state, q);
    return PPR_OK;
}

/* The experts vote with their chances of being drawn. Where none speaks, the learner's own does. */
static ppr_status advise(const ppr_agent *agent, uint32_t state, double *scores) {
    const ppr_core *core = agent->shared;
    const own *self = agent->own;
    const uint32_t p = ppr_partitions_of(agent->partitions, state);
    const uint32_t bandit = self->bandit[p];
    const double *chances =
        bandit != PPR_NONE ? ppr_arms_chances(&self->arms, bandit, tau(agent)) : nullptr;
    bool spoken = false;
    for (uint32_t arm = 0; arm < self->first[p + 1] - self->first[p]; arm++) {
        const uint32_t action = self->candidates[self->first[p] + arm][core->rank[state]];
        if (action != PPR_NONE) {
            scores[action] = fmax(scores[action], 0) + (chances != nullptr ? chances[arm] : 1);
            spoken = true;
        }
    }
    return spoken ? PPR_OK : values(agent, state, scores);
}

const ppr_method ppr_method_ppr = {
    .size = sizeof(ppr_method),
    .name = "ppr",
    .summary = "Partial policy reuse, as the paper has it",
    .parameters = parameters,
    .shared_size = sizeof(ppr_core),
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

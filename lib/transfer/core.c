#include "transfer/core.h"

#include "base/context.h"
#include "transfer/store.h"

#include <math.h>

/* One partition, while its leaves are being filled. */
typedef struct part {
    const uint32_t *states;
    uint32_t size;
    uint32_t actions;
    double theta;
} part;

typedef struct source {
    const uint32_t *policy;
    const double *q; /* May be null. */
    bool logged;     /* Known from a log alone. */
} source;

/* A source's place in a leaf's list. */
typedef struct member {
    uint32_t source;
    uint32_t next;
} member;

typedef struct builder {
    ppr_pool scratch;
    const ppr_partitions *partitions;
    ppr_tasks *tasks;
    source *sources;
    member *members;
    uint32_t *heads; /* For each leaf, its first member. */
    uint32_t *reached;
    const uint32_t **kept;
    uint32_t *actions; /* Every policy kept so far, end to end. */
    size_t action_count;
} builder;

/* Ŵ: what following `policy` is worth to a source, by its own Q-values, over the partition's states
 * that the source knows. Where the policy has no advice, it is worth as much as a random action. */
static double worth(const part *where, const source *judge, const uint32_t *policy) {
    double sum = 0;
    for (uint32_t i = 0; i < where->size; i++) {
        const uint32_t state = where->states[i];
        const double *q = &judge->q[(size_t)state * where->actions];
        if (judge->policy[state] == PPR_NONE) {
            continue;
        }
        if (policy[state] != PPR_NONE && !isnan(q[policy[state]])) {
            sum += q[policy[state]];
            continue;
        }
        double total = 0;
        uint32_t known = 0;
        for (uint32_t action = 0; action < where->actions; action++) {
            total += isnan(q[action]) ? 0 : q[action];
            known += isnan(q[action]) ? 0U : 1U;
        }
        sum += known > 0 ? total / known : 0;
    }
    return sum;
}

/* Without Q-values: whether two policies differ on more than θ of the states that both know. */
static bool differs(const part *where, const uint32_t *a, const uint32_t *b) {
    uint32_t shared = 0;
    uint32_t different = 0;
    for (uint32_t i = 0; i < where->size; i++) {
        const uint32_t state = where->states[i];
        if (a[state] != PPR_NONE && b[state] != PPR_NONE) {
            shared++;
            different += a[state] != b[state];
        }
    }
    return shared == 0 || different > where->theta * shared;
}

/* Whether `policy` advises in a state where none of those kept does. */
static bool fills_a_gap(const part *where, const uint32_t *policy, const uint32_t *const *kept,
                        uint32_t count) {
    for (uint32_t i = 0; i < where->size; i++) {
        const uint32_t state = where->states[i];
        bool gap = policy[state] != PPR_NONE;
        for (uint32_t k = 0; gap && k < count; k++) {
            gap = kept[k][state] == PPR_NONE;
        }
        if (gap) {
            return true;
        }
    }
    return false;
}

/* Algorithm 5's test: whether a source's own policy beats the best one kept by more than θ. */
static bool is_core(const part *where, const source *candidate, const uint32_t *const *kept,
                    uint32_t count) {
    if (!fills_a_gap(where, candidate->policy, kept, 0)) {
        return false;
    }
    /* The paper's policies are complete. Sparse logs are not, and the first must not be the last.
     */
    if (count == 0 || (candidate->logged && fills_a_gap(where, candidate->policy, kept, count))) {
        return true;
    }
    double best = -INFINITY;
    for (uint32_t k = 0; k < count; k++) {
        if (candidate->q != nullptr) {
            best = fmax(best, worth(where, candidate, kept[k]));
        } else if (!differs(where, candidate->policy, kept[k])) {
            return false;
        }
    }
    return candidate->q == nullptr ||
           worth(where, candidate, candidate->policy) - best > where->theta * fabs(best);
}

/* Lists each leaf's sources, in their own order. One with a missing feature is in several. */
static ppr_status sort_into_leaves(builder *self, const ppr_tree *tree) {
    const uint32_t leaves = ppr_tree_leaves(tree);
    TRY(GROW(&self->scratch, self->heads, leaves));
    TRY(GROW(&self->scratch, self->reached, leaves));
    for (uint32_t leaf = 0; leaf < leaves; leaf++) {
        self->heads[leaf] = PPR_NONE;
    }
    uint32_t used = 0;
    for (uint32_t task = ppr_tasks_count(self->tasks); task-- > 0;) {
        size_t count = 0;
        TRY(ppr_tree_reach(self->scratch.ctx, tree, ppr_tasks_features(self->tasks, task),
                           self->reached, nullptr, leaves, &count));
        TRY(ppr_check_limit(self->scratch.ctx, "sources in leaves", used + count, PPR_MAX_ROWS));
        TRY(GROW(&self->scratch, self->members, used + count));
        for (size_t i = 0; i < count; i++) {
            self->members[used] = (member){task, self->heads[self->reached[i]]};
            self->heads[self->reached[i]] = used++;
        }
    }
    return PPR_OK;
}

static uint32_t written_action(const ppr_partitions *partitions, uint32_t state, uint32_t leaf) {
    return ppr_partitions_firmness(partitions, state, leaf) > 0
               ? ppr_tree_leaf_class(ppr_partitions_tree(partitions, state), leaf)
               : PPR_NONE;
}

/* Appends a policy, which may be null. An action that an expert wrote at the leaf fills its gaps.
 * One that is all gaps is not kept. */
static ppr_status keep(builder *self, const part *where, uint32_t leaf, const uint32_t *policy,
                       uint32_t *count) {
    TRY(GROW(&self->scratch, self->actions, self->action_count + where->size));
    bool advises = false;
    for (uint32_t i = 0; i < where->size; i++) {
        const uint32_t state = where->states[i];
        uint32_t action = policy != nullptr ? policy[state] : PPR_NONE;
        action = action != PPR_NONE ? action : written_action(self->partitions, state, leaf);
        self->actions[self->action_count + i] = action;
        advises |= action != PPR_NONE;
    }
    self->action_count += advises ? where->size : 0;
    *count += advises;
    return PPR_OK;
}

/* Algorithm 5. */
static ppr_status add_core_policies(builder *self, const part *where, uint32_t leaf,
                                    uint32_t *count) {
    *count = 0;
    for (uint32_t at = self->heads[leaf]; at != PPR_NONE; at = self->members[at].next) {
        const source *candidate = &self->sources[self->members[at].source];
        if (is_core(where, candidate, self->kept, *count)) {
            self->kept[*count] = candidate->policy;
            TRY(keep(self, where, leaf, candidate->policy, count));
        }
    }
    return *count == 0 ? keep(self, where, leaf, nullptr, count) : PPR_OK;
}

static const ppr_tree *tree_of(const ppr_partitions *partitions, const ppr_core *core, uint32_t p) {
    return ppr_partitions_tree(partitions, core->states[core->first_state[p]]);
}

/* Fills in the part of `core` that follows from the partitions alone. */
static ppr_status lay_out(ppr_pool *pool, const ppr_partitions *partitions, uint32_t states,
                          ppr_core *core) {
    core->partitions = ppr_partitions_count(partitions);
    core->first_state = NEW(pool, uint32_t, core->partitions + 1ULL);
    core->first_leaf = NEW(pool, uint32_t, core->partitions + 1ULL);
    core->states = NEW(pool, uint32_t, states);
    core->rank = NEW(pool, uint32_t, states);
    TRY(ppr_pool_check(pool));
    for (uint32_t state = 0; state < states; state++) {
        core->rank[state] = core->first_state[ppr_partitions_of(partitions, state) + 1]++;
    }
    for (uint32_t p = 0; p < core->partitions; p++) {
        core->first_state[p + 1] += core->first_state[p];
    }
    for (uint32_t state = 0; state < states; state++) {
        const uint32_t first = core->first_state[ppr_partitions_of(partitions, state)];
        core->states[first + core->rank[state]] = state;
    }
    for (uint32_t p = 0; p < core->partitions; p++) {
        const uint64_t end =
            core->first_leaf[p] + (uint64_t)ppr_tree_leaves(tree_of(partitions, core, p));
        TRY(ppr_check_limit(pool->ctx, "leaves", end, PPR_MAX_ROWS));
        core->first_leaf[p + 1] = (uint32_t)end;
    }
    return PPR_OK;
}

/* Algorithm 3. */
static ppr_status build(builder *self, const ppr_agent *agent, double theta) {
    const uint32_t tasks = ppr_tasks_count(self->tasks);
    self->sources = NEW(&self->scratch, source, tasks);
    self->kept = NEW(&self->scratch, const uint32_t *, tasks);
    TRY(ppr_pool_check(&self->scratch));
    for (uint32_t task = 0; task < tasks; task++) {
        TRY(ppr_tasks_policy(self->tasks, task, &self->sources[task].policy));
        TRY(ppr_tasks_values(self->tasks, task, &self->sources[task].q));
        self->sources[task].logged = ppr_tasks_knowledge(self->tasks, task) == PPR_KNOWS_LOG;
    }
    ppr_core core = {};
    TRY(lay_out(&self->scratch, self->partitions, agent->states, &core));
    uint32_t *counts = nullptr;
    TRY(ppr_store_indices(agent->store, "policies in leaf", core.first_leaf[core.partitions],
                          PPR_NONE, &counts));
    for (uint32_t p = 0; p < core.partitions; p++) {
        TRY(ppr_progress(agent->context, "choosing core policies", p, core.partitions));
        const part where = {&core.states[core.first_state[p]],
                            core.first_state[p + 1] - core.first_state[p], agent->actions, theta};
        TRY(sort_into_leaves(self, tree_of(self->partitions, &core, p)));
        for (uint32_t leaf = core.first_leaf[p]; leaf < core.first_leaf[p + 1]; leaf++) {
            TRY(add_core_policies(self, &where, leaf - core.first_leaf[p], &counts[leaf]));
        }
    }
    uint32_t *actions = nullptr;
    TRY(ppr_store_indices(agent->store, "policies", self->action_count, agent->actions, &actions));
    for (size_t i = 0; i < self->action_count; i++) {
        actions[i] = self->actions[i];
    }
    return ppr_store_keep_partitions(agent->store, self->partitions);
}

ppr_status ppr_core_build(const ppr_agent *agent, ppr_tasks *sources,
                          const ppr_partitions *partitions, double theta) {
    builder self = {.scratch = {.ctx = agent->context}, .partitions = partitions, .tasks = sources};
    const ppr_status status = build(&self, agent, theta);
    ppr_pool_clear(&self.scratch);
    return status;
}

ppr_status ppr_core_open(const ppr_agent *agent, ppr_core *core) {
    ppr_pool *pool = agent->store->pool;
    if (agent->partitions == nullptr) {
        return FAIL(agent->context, PPR_ERROR_FORMAT, "the library has no partitions");
    }
    TRY(lay_out(pool, agent->partitions, agent->states, core));
    const uint32_t leaves = core->first_leaf[core->partitions];
    uint64_t left = ppr_store_length(agent->store, "policies");
    uint32_t *counts = nullptr;
    uint32_t *actions = nullptr;
    TRY(ppr_store_indices(agent->store, "policies in leaf", leaves, PPR_NONE, &counts));
    TRY(ppr_store_indices(agent->store, "policies", left, agent->actions, &actions));
    core->first_policy = NEW(pool, uint32_t, leaves + 1ULL);
    TRY(ppr_pool_check(pool));
    uint32_t policies = 0;
    for (uint32_t p = 0; p < core->partitions; p++) {
        const uint64_t size = core->first_state[p + 1] - core->first_state[p];
        for (uint32_t leaf = core->first_leaf[p]; leaf < core->first_leaf[p + 1]; leaf++) {
            if (counts[leaf] * size > left || counts[leaf] > PPR_MAX_ROWS - policies) {
                return FAIL(agent->context, PPR_ERROR_FORMAT,
                            "the library's policies are cut short");
            }
            TRY(GROW(pool, core->policy, policies + counts[leaf]));
            for (uint32_t i = 0; i < counts[leaf]; i++, actions += size, left -= size) {
                core->policy[policies++] = actions;
            }
            core->first_policy[leaf + 1] = policies;
        }
    }
    return PPR_OK;
}

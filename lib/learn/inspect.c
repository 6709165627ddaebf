/* Asking a learner what it knows. Nothing here changes it. */
#include "base/sized.h"
#include "learn/learner.h"
#include "transfer/tasks.h"

#include <math.h>

typedef ppr_status scorer(const ppr_agent *agent, uint32_t state, double *scores);

static const ppr_explanation blank = {
    .size = sizeof blank,
    .feature_trust = NAN,
    .source_trust = NAN,
    .partition = PPR_NONE,
    .group = PPR_NONE,
};

void ppr_explanation_init(ppr_explanation *explanation, size_t size) {
    ppr_sized_init(explanation, size, &blank);
}

static ppr_status score(const ppr_learner *learner, scorer *callback, uint32_t state,
                        double *scores) {
    const ppr_agent *agent = &learner->agent;
    TRY(ppr_check_index(agent->context, "state", state, agent->states));
    for (uint32_t action = 0; action < agent->actions; action++) {
        scores[action] = NAN;
    }
    if (callback != nullptr) {
        TRY_METHOD(learner, callback(agent, state, scores));
    }
    for (uint32_t action = 0; action < agent->actions; action++) {
        scores[action] = ppr_is_available(agent->domain, state, action) ? scores[action] : NAN;
    }
    return PPR_OK;
}

ppr_status ppr_learner_values(ppr_learner *learner, uint32_t state, double *q) {
    REQUIRE(nullptr, learner);
    REQUIRE(learner->agent.context, q);
    return score(learner, learner->method->values, state, q);
}

ppr_status ppr_learner_advise(ppr_learner *learner, uint32_t state, uint32_t *action) {
    REQUIRE(nullptr, learner);
    const ppr_agent *agent = &learner->agent;
    REQUIRE(agent->context, action);
    const ppr_method *method = learner->method;
    TRY(score(learner, method->advise ? method->advise : method->values, state, learner->scores));
    uint32_t available = 0;
    for (uint32_t other = 0; other < agent->actions; other++) {
        if (ppr_is_available(agent->domain, state, other)) {
            available++;
            *action = other;
        }
    }
    if (available != 1) {
        *action = ppr_best_action(learner->scores, agent->actions);
    }
    return PPR_OK;
}

static ppr_status find_group(ppr_pool *scratch, const ppr_agent *agent, uint32_t state,
                             uint32_t *group) {
    const ppr_tree *tree = ppr_partitions_tree(agent->partitions, state);
    size_t count = ppr_tree_leaves(tree);
    uint32_t *leaves = NEW(scratch, uint32_t, count);
    double *shares = NEW(scratch, double, count);
    TRY(ppr_pool_check(scratch));
    TRY(ppr_tree_reach(agent->context, tree, agent->features, leaves, shares, count, &count));
    double largest = -1;
    for (size_t i = 0; i < count; i++) {
        if (shares[i] > largest) {
            largest = shares[i];
            *group = leaves[i];
        }
    }
    return PPR_OK;
}

ppr_status ppr_learner_explain(ppr_learner *learner, uint32_t state, ppr_explanation *explanation) {
    REQUIRE(nullptr, learner);
    const ppr_agent *agent = &learner->agent;
    TRY(ppr_check_index(agent->context, "state", state, agent->states));
    ppr_explanation result = blank;
    if (agent->partitions != nullptr) {
        result.partition = ppr_partitions_of(agent->partitions, state);
        ppr_pool scratch = {.ctx = agent->context};
        const ppr_status status = find_group(&scratch, agent, state, &result.group);
        ppr_pool_clear(&scratch);
        TRY(status);
    }
    if (learner->method->explain != nullptr) {
        TRY_METHOD(learner, learner->method->explain(agent, state, &result));
    }
    return ppr_sized_write(agent->context, "ppr_explanation", explanation, &result);
}

static ppr_status export_task(ppr_pool *scratch, ppr_learner *learner, ppr_tasks *tasks,
                              const char *name, uint32_t *task) {
    const ppr_agent *agent = &learner->agent;
    TRY(ppr_tasks_check_owner(agent->context, "tasks", tasks));
    TRY(ppr_tasks_match(agent->context, tasks, agent->domain, agent->variables));
    if (agent->experience != nullptr) {
        return ppr_tasks_add_known(tasks, name, agent->features, nullptr, agent->experience, task);
    }
    double *q = NEW(scratch, double, learner->store.pairs);
    TRY(ppr_pool_check(scratch));
    for (uint32_t state = 0; state < agent->states; state++) {
        TRY(ppr_learner_values(learner, state, &q[(size_t)state * agent->actions]));
    }
    return ppr_tasks_add_known(tasks, name, agent->features, q, nullptr, task);
}

ppr_status ppr_learner_export(ppr_learner *learner, ppr_tasks *tasks, const char *name,
                              uint32_t *task) {
    REQUIRE(nullptr, learner);
    ppr_pool scratch = {.ctx = learner->agent.context};
    const ppr_status status = export_task(&scratch, learner, tasks, name, task);
    ppr_pool_clear(&scratch);
    return status;
}

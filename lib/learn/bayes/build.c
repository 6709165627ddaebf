/* Building the library of bayes-ppr. Each source counts once, by the most that is known of it. */
#include "base/handle.h"
#include "learn/bayes/layout.h"
#include "learn/bayes/matrix.h"
#include "mdp/domain.h"

#include <math.h>

typedef enum source_kind : uint8_t { MODELS, VALUES, VOTES, UNKNOWN } source_kind;

static const char *const names[] = {"models", "values", "votes"};

static ppr_status kind_of(ppr_tasks *tasks, uint32_t task, source_kind *kind) {
    const ppr_domain *table = nullptr;
    TRY(ppr_given_table(tasks, task, &table));
    const uint32_t knowledge = ppr_tasks_knowledge(tasks, task);
    *kind = table != nullptr || (knowledge & PPR_KNOWS_LOG) ? MODELS
            : knowledge & PPR_KNOWS_VALUES                  ? VALUES
            : knowledge & PPR_KNOWS_POLICY                  ? VOTES
                                                            : UNKNOWN;
    return PPR_OK;
}

static ppr_status read_values(const void *user, ppr_tasks *tasks, uint32_t task,
                              ppr_reading *readings) {
    const ppr_agent *agent = user;
    const double *q = nullptr;
    TRY(ppr_tasks_values(tasks, task, &q));
    for (uint32_t state = 0; state < agent->states; state++) {
        const size_t first = (size_t)state * agent->actions;
        double best = -INFINITY;
        for (uint32_t action = 0; action < agent->actions; action++) {
            if (isfinite(q[first + action]) && ppr_is_available(agent->domain, state, action)) {
                best = ppr_at_least(q[first + action], best);
                readings[first + action].count = INFINITY;
            }
        }
        for (size_t pair = first; pair < first + agent->actions; pair++) {
            readings[pair].value = readings[pair].count > 0 ? q[pair] - best : 0;
        }
        if (isfinite(best)) {
            readings[ppr_domain_pairs(agent->domain) + state] = (ppr_reading){best, INFINITY, 0};
        }
    }
    return PPR_OK;
}

static ppr_status read_votes(const void *user, ppr_tasks *tasks, uint32_t task,
                             ppr_reading *readings) {
    const ppr_agent *agent = user;
    const uint32_t *policy = nullptr;
    TRY(ppr_tasks_policy(tasks, task, &policy));
    for (size_t state = 0; state < agent->states; state++) {
        for (uint32_t action = 0; policy[state] != PPR_NONE && action < agent->actions; action++) {
            readings[state * agent->actions + action] =
                (ppr_reading){action == policy[state], INFINITY, 0};
        }
    }
    return PPR_OK;
}

static size_t cells_of(const ppr_agent *agent, source_kind kind) {
    return ppr_domain_pairs(agent->domain) + (kind == VALUES ? agent->states : 0);
}

/* Sums up the first `count` cells, with what their coordinates vary by. */
static ppr_rewards sum_up(const ppr_prior *prior, size_t count) {
    ppr_rewards all = {.least = INFINITY, .most = -INFINITY};
    double known = 0;
    for (size_t cell = 0; cell < count; cell++) {
        const double mean = prior->cell_mean[cell];
        const uint32_t j = prior->cell_coordinate[cell];
        if (!isnan(mean)) {
            const double gap = mean - all.mean;
            all.mean += gap / ++known;
            all.variance += gap * (mean - all.mean);
            all.variance += j != PPR_NONE ? prior->coordinate[j].variance : 0;
            all.least = ppr_at_most(mean, all.least);
            all.most = ppr_at_least(mean, all.most);
        }
    }
    all.variance /= ppr_at_least(known, 1);
    return known > 0 ? all : (ppr_rewards){};
}

static ppr_status fit_prior(ppr_fit *fit, bool smooth) {
    TRY(ppr_fit_coordinates(fit));
    TRY(ppr_fit_terms(fit));
    TRY(ppr_fit_tiers(fit));
    TRY(ppr_fit_take_levels(fit));
    TRY(ppr_fit_slopes(fit));
    TRY(smooth ? ppr_fit_smooth(fit) : PPR_OK);
    TRY(ppr_fit_factors(fit));
    return ppr_fit_likeness(fit);
}

static ppr_status build_kind(ppr_pool *scratch, const ppr_agent *agent, ppr_tasks *tasks,
                             source_kind kind) {
    const size_t cells = cells_of(agent, kind);
    ppr_sheet sheet = {tasks, NEW(scratch, uint32_t, ppr_tasks_count(tasks)), 0,    cells, cells,
                       cells, kind == VALUES ? read_values : read_votes,      agent};
    TRY(ppr_pool_check(scratch));
    for (uint32_t task = 0; task < ppr_tasks_count(tasks); task++) {
        source_kind found = UNKNOWN;
        TRY(kind_of(tasks, task, &found));
        sheet.task[sheet.sources] = task;
        sheet.sources += found == kind;
    }
    ppr_fit fit = {.agent = agent, .pool = scratch, .sheet = &sheet};
    ppr_layout layout = {};
    if (sheet.sources > 0 && kind == MODELS) {
        TRY(ppr_layout_find(scratch, agent, &sheet, &layout));
        TRY(ppr_layout_bind(agent, &layout));
    }
    if (sheet.sources > 0) {
        TRY(fit_prior(&fit, kind == MODELS));
        TRY(kind == MODELS ? ppr_fit_contrasts(&fit, &layout) : PPR_OK);
    }
    if (sheet.sources > 0 && kind != VOTES) {
        /* Advantages show the size of rewards, until models show it better. */
        ppr_rewards all = sum_up(&fit.prior, kind == MODELS ? layout.first_move
                                                            : ppr_domain_pairs(agent->domain));
        all = kind == MODELS ? all : (ppr_rewards){.variance = all.variance};
        ppr_rewards *kept = &all;
        TRY(BIND(agent, "sources", "rewards", 1, kept));
    }
    return ppr_prior_keep(agent, names[kind], sheet.cells, &fit.prior);
}

ppr_status ppr_bayes_build(const ppr_agent *agent, ppr_tasks *sources) {
    ppr_rewards *rewards = nullptr;
    TRY(BIND(agent, "sources", "rewards", 1, rewards));
    for (source_kind kind = UNKNOWN; kind-- > MODELS;) {
        ppr_pool scratch = {.ctx = agent->context};
        const ppr_status status = build_kind(&scratch, agent, sources, kind);
        ppr_pool_clear(&scratch);
        TRY(status);
    }
    ppr_partitions *partitions = ppr_retain(ppr_tasks_expert(sources));
    if (partitions == nullptr) {
        TRY(ppr_partitions_learn(agent->context, sources, nullptr, &partitions));
    }
    const ppr_status status = ppr_store_keep_partitions(agent->store, partitions);
    ppr_partitions_free(partitions);
    return status;
}

static uint32_t count_expert_leaves(const ppr_agent *agent) {
    uint32_t most = 0;
    bool firm = false;
    for (uint32_t state = 0; agent->partitions != nullptr && state < agent->states; state++) {
        const uint32_t leaves = ppr_tree_leaves(ppr_partitions_tree(agent->partitions, state));
        most = leaves > most ? leaves : most;
        for (uint32_t leaf = 0; !firm && leaf < leaves; leaf++) {
            firm = ppr_partitions_firmness(agent->partitions, state, leaf) > 0;
        }
    }
    return firm ? most : 0;
}

ppr_status ppr_bayes_open(const ppr_agent *agent) {
    ppr_bayes_library *library = agent->shared;
    *library = (ppr_bayes_library){.expert_leaves = count_expert_leaves(agent)};
    TRY(BIND(agent, "sources", "rewards", 1, library->rewards));
    if (ppr_store_length(agent->store, "layout.first") > 0) {
        TRY(ppr_layout_bind(agent, &library->layout));
    }
    TRY(ppr_prior_open(agent, names[MODELS], library->layout.cells, &library->models));
    if ((library->models.sources > 0) != (library->layout.first != nullptr)) {
        return FAIL(agent->context, PPR_ERROR_FORMAT, "the sources' models are incomplete");
    }
    TRY(ppr_prior_open(agent, names[VALUES], cells_of(agent, VALUES), &library->values));
    return ppr_prior_open(agent, names[VOTES], cells_of(agent, VOTES), &library->votes);
}

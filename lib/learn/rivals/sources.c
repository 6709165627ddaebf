#include "learn/rivals/sources.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

/* Fills in the next item of `usable`, and counts it if it has what is needed. */
static ppr_status consider(ppr_usable *usable, uint32_t task, uint32_t needed, uint32_t wanted) {
    const uint32_t at = usable->count;
    ppr_tasks *tasks = usable->tasks;
    bool enough = false;
    if ((needed | wanted) & (PPR_KNOWS_POLICY | PPR_KNOWS_VALUES)) {
        TRY(ppr_tasks_policy(tasks, task, &usable->policy[at]));
        TRY(ppr_tasks_values(tasks, task, &usable->q[at]));
        enough = usable->q[at] != nullptr ||
                 (needed & ppr_tasks_knowledge(tasks, task) & PPR_KNOWS_POLICY) != 0;
    }
    ppr_domain *model = nullptr;
    if ((needed | wanted) & PPR_KNOWS_MODEL) {
        TRY(ppr_tasks_model(tasks, task, &model));
    }
    const bool table = model != nullptr && ppr_domain_dynamics(model) == PPR_DYNAMICS_TABLE;
    enough = needed == PPR_KNOWS_MODEL ? table : enough;
    if (enough && table) {
        usable->model[at] = model;
    } else {
        ppr_domain_free(model);
    }
    usable->features[at] = ppr_tasks_features(tasks, task);
    usable->count += enough;
    return PPR_OK;
}

static ppr_status gather(ppr_usable *usable, uint32_t needed, uint32_t wanted) {
    const uint32_t count = ppr_tasks_count(usable->tasks);
    usable->features = NEW(usable->scratch, const double *, count);
    usable->policy = NEW(usable->scratch, const uint32_t *, count);
    usable->q = NEW(usable->scratch, const double *, count);
    usable->model = NEW(usable->scratch, const ppr_domain *, count);
    TRY(ppr_pool_check(usable->scratch));
    uint32_t known = 0;
    for (uint32_t task = 0; task < count; task++) {
        known |= ppr_tasks_knowledge(usable->tasks, task);
        TRY(consider(usable, task, needed, wanted));
    }
    if (usable->count > 0 || known == 0) {
        return PPR_OK;
    }
    return FAIL(usable->scratch->ctx, PPR_ERROR_UNSUPPORTED,
                "it needs sources with %s%sa table of dynamics or a log, and these have only %s",
                needed == PPR_KNOWS_POLICY ? "a policy, " : "",
                needed != PPR_KNOWS_MODEL ? "Q-values, " : "",
                known & PPR_KNOWS_VALUES   ? "Q-values"
                : known & PPR_KNOWS_POLICY ? "policies"
                                           : "simulators");
}

ppr_status ppr_with_usable(const ppr_agent *agent, ppr_tasks *tasks, uint32_t needed,
                           uint32_t wanted, ppr_keeper *keep) {
    ppr_pool scratch = {.ctx = agent->context};
    ppr_usable usable = {.scratch = &scratch, .tasks = tasks};
    ppr_status status = gather(&usable, needed, wanted);
    if (status == PPR_OK) {
        status = keep(agent, &usable);
    }
    for (uint32_t source = 0; source < usable.count; source++) {
        ppr_release(usable.model[source]);
    }
    ppr_pool_clear(&scratch);
    return status;
}

void ppr_feature_moments(const ppr_usable *sources, uint32_t feature, double *mean,
                         double *deviation) {
    double known = 0;
    *mean = *deviation = 0;
    for (uint32_t source = 0; source < sources->count; source++) {
        known += isnan(sources->features[source][feature]) ? 0 : 1;
    }
    for (uint32_t source = 0; source < sources->count; source++) {
        const double value = sources->features[source][feature];
        *mean += isnan(value) ? 0 : value / known;
    }
    for (uint32_t source = 0; source < sources->count; source++) {
        const double value = sources->features[source][feature];
        *deviation = isnan(value) ? *deviation : hypot(*deviation, (value - *mean) / sqrt(known));
    }
}

ppr_status ppr_roster_open(const ppr_agent *agent, ppr_roster *roster) {
    double *count = nullptr;
    TRY(ppr_store_doubles(agent->store, "source count", 1, &count));
    if (!(*count >= 0 && *count <= PPR_MAX_TASKS)) {
        return FAIL(agent->context, PPR_ERROR_FORMAT, "there cannot be %g sources", *count);
    }
    *roster = (ppr_roster){.count = (uint32_t)*count};
    const uint64_t width = agent->parameters[MATCH] != 0 ? agent->variables->names.count : 0;
    TRY(ppr_store_doubles(agent->store, "features", roster->count * width, &roster->features));
    return ppr_store_doubles(agent->store, "feature deviations", width, &roster->deviation);
}

ppr_status ppr_roster_keep(const ppr_agent *agent, const ppr_usable *sources) {
    double *count = nullptr;
    TRY(ppr_store_doubles(agent->store, "source count", 1, &count));
    *count = sources->count;
    ppr_roster roster;
    TRY(ppr_roster_open(agent, &roster));
    const size_t width = ppr_store_length(agent->store, "feature deviations");
    for (uint32_t feature = 0; feature < width; feature++) {
        double mean = 0;
        ppr_feature_moments(sources, feature, &mean, &roster.deviation[feature]);
        for (uint32_t source = 0; source < sources->count; source++) {
            roster.features[source * width + feature] = sources->features[source][feature];
        }
    }
    return PPR_OK;
}

/* A sum of mismatches from 0 to 1. Numbers within half a deviation match, and those two apart are
 * as unlike as two labels. What the task lacks matches anything, and what a source lacks, half. */
static double distance(const ppr_agent *agent, const ppr_roster *roster, uint32_t source) {
    const size_t width = agent->variables->names.count;
    double sum = 0;
    for (size_t feature = 0; feature < width; feature++) {
        const double gap = agent->features[feature] - roster->features[source * width + feature];
        if (isnan(gap)) {
            sum += isnan(agent->features[feature]) ? 0 : 0.5;
        } else if (!agent->variables->items[feature].numeric) {
            sum += gap != 0;
        } else if (fabs(gap) > roster->deviation[feature] / 2) {
            sum += fmin(fabs(gap) / (2 * roster->deviation[feature]), 1);
        }
    }
    return sum;
}

static bool smaller(const void *a, const void *b, const void *) {
    return *(const double *)a < *(const double *)b;
}

ppr_status ppr_roster_choose(const ppr_agent *agent, const ppr_roster *roster, ppr_chosen *chosen) {
    const bool all =
        agent->parameters[MATCH] == 0 || agent->parameters[NEIGHBOURS] >= roster->count;
    double farthest = INFINITY;
    if (!all) {
        double *distances = nullptr;
        TRY(SCRATCH(agent, distances, roster->count));
        for (uint32_t source = 0; source < roster->count; source++) {
            distances[source] = distance(agent, roster, source);
        }
        ppr_sort(distances, roster->count, sizeof *distances, smaller, nullptr);
        farthest = distances[(size_t)agent->parameters[NEIGHBOURS] - 1];
    }
    *chosen = (ppr_chosen){};
    TRY(SCRATCH(agent, chosen->source, roster->count));
    for (uint32_t source = 0; source < roster->count; source++) {
        if (all || distance(agent, roster, source) <= farthest) {
            chosen->source[chosen->count++] = source;
        }
    }
    return PPR_OK;
}

ppr_status ppr_policies_bind(const ppr_agent *agent, uint32_t count, const uint32_t *const *given,
                             uint32_t **policies) {
    const size_t states = agent->states;
    TRY(ppr_store_indices(agent->store, "policies", (uint64_t)count * states, agent->actions,
                          policies));
    for (uint32_t source = 0; given != nullptr && source < count; source++) {
        memcpy(&(*policies)[source * states], given[source], states * sizeof **policies);
    }
    return PPR_OK;
}

/* Filling a task set, and reading back what was given. */
#include "transfer/tasks.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

static void finish(void *self) {
    ppr_tasks *tasks = self;
    ppr_tasks_changed(tasks);
    for (uint32_t task = 0; task < tasks->names.count; task++) {
        ppr_release(tasks->items[task].model);
    }
    ppr_release(tasks->expert);
    ppr_release(tasks->variables);
    ppr_release(tasks->domain);
}

ppr_status ppr_tasks_new(ppr_context *context, const ppr_domain *domain,
                         const ppr_variables *features, ppr_tasks **tasks) {
    REQUIRE(context, domain);
    REQUIRE(context, tasks);
    ppr_tasks *made = nullptr;
    TRY(NEW_HANDLE(context, made, finish));
    made->derived.pool.ctx = context;
    made->domain = ppr_retain(domain);
    ppr_variables *variables = ppr_retain(features);
    const ppr_status status = variables ? PPR_OK : ppr_variables_new(context, &variables);
    made->variables = variables;
    return HAND_OVER(status, made, tasks);
}

void ppr_tasks_free(ppr_tasks *tasks) {
    ppr_release(tasks);
}

void ppr_tasks_changed(ppr_tasks *tasks) {
    ppr_pool_clear(&tasks->derived.pool);
    tasks->derived = (ppr_derived){.pool = tasks->derived.pool};
}

ppr_status ppr_tasks_check(const ppr_tasks *tasks, uint32_t task) {
    REQUIRE(nullptr, tasks);
    return ppr_check_index(tasks->handle.pool.ctx, "task", task, tasks->names.count);
}

ppr_status ppr_tasks_check_owner(ppr_context *ctx, const char *role, const ppr_tasks *tasks) {
    if (tasks == nullptr) {
        return INVALID(ctx, "the %s are NULL; for none, pass an empty task set", role);
    }
    return tasks->handle.pool.ctx == ctx ? PPR_OK
                                         : INVALID(ctx, "the %s belong to another context", role);
}

ppr_status ppr_tasks_match(ppr_context *ctx, const ppr_tasks *tasks, const ppr_domain *domain,
                           const ppr_variables *variables) {
    TRY(ppr_domain_match(ctx, tasks->domain, domain));
    if (!ppr_variables_equal(tasks->variables, variables)) {
        return FAIL(ctx, PPR_ERROR_MISMATCH, "the features (%s) and (%s) are defined differently",
                    ppr_names_list(&tasks->variables->names).text,
                    ppr_names_list(&variables->names).text);
    }
    return PPR_OK;
}

/* Copies Q-values, leaving out those of unavailable actions. */
static ppr_status copy_values(ppr_tasks *tasks, const double *q, double **copy) {
    ppr_pool *pool = &tasks->handle.pool;
    const ppr_domain *domain = tasks->domain->bare;
    for (size_t pair = 0; pair < ppr_domain_pairs(domain); pair++) {
        if (isinf(q[pair]) && (domain->available == nullptr || domain->available[pair])) {
            return INVALID(pool->ctx, "%s: the Q-value is %g; it must be finite, or NaN if unknown",
                           ppr_pair_label(domain, pair).text, q[pair]);
        }
    }
    TRY(GROW(pool, *copy, ppr_domain_pairs(domain)));
    for (size_t pair = 0; pair < ppr_domain_pairs(domain); pair++) {
        (*copy)[pair] = domain->available == nullptr || domain->available[pair] ? q[pair] : NAN;
    }
    return PPR_OK;
}

ppr_status ppr_tasks_add_known(ppr_tasks *tasks, const char *name, const double *features,
                               const double *q, const ppr_experience *counts, uint32_t *task) {
    ppr_pool *pool = &tasks->handle.pool;
    const uint32_t index = tasks->names.count;
    const size_t width = tasks->variables->names.count;
    char number[16];
    if (name == nullptr) {
        /* A selection keeps its tasks' names, so this task's own number may be taken. */
        uint32_t spare = index;
        do {
            ppr_format(number, sizeof number, "#%u", spare++);
        } while (ppr_tasks_find(tasks, number) != PPR_NONE);
        name = number;
    }
    TRY(ppr_check_limit(pool->ctx, "tasks", index + 1ULL, PPR_MAX_TASKS));
    TRY(GROW(pool, tasks->items, index + 1));
    TRY(GROW(pool, tasks->features, (index + 1) * width));
    TRY_AT(
        pool->ctx,
        ppr_variables_take(pool->ctx, tasks->variables, features, &tasks->features[index * width]),
        "task '%s'", name);
    ppr_task item = {};
    if (q != nullptr) {
        TRY_AT(pool->ctx, copy_values(tasks, q, &item.q), "task '%s'", name);
    }
    if (counts != nullptr) {
        TRY(ppr_experience_merge(pool, &item.counts, counts));
    }
    TRY(ppr_names_add(pool, &tasks->names, "task", name));
    tasks->items[index] = item;
    ppr_tasks_changed(tasks);
    if (task != nullptr) {
        *task = index;
    }
    return PPR_OK;
}

ppr_status ppr_tasks_add(ppr_tasks *tasks, const char *name, const double *features,
                         uint32_t *task) {
    REQUIRE(nullptr, tasks);
    /* The features may be another task's, which growing the array would move. */
    ppr_pool scratch = {.ctx = tasks->handle.pool.ctx};
    const double *copy =
        features ? COPY(&scratch, features, tasks->variables->names.count) : nullptr;
    TRY(ppr_pool_check(&scratch));
    const ppr_status status = ppr_tasks_add_known(tasks, name, copy, nullptr, nullptr, task);
    ppr_pool_clear(&scratch);
    return status;
}

ppr_status ppr_tasks_set_policy(ppr_tasks *tasks, uint32_t task, const uint32_t *policy) {
    TRY(ppr_tasks_check(tasks, task));
    ppr_pool *pool = &tasks->handle.pool;
    REQUIRE(pool->ctx, policy);
    const ppr_domain *domain = tasks->domain->bare;
    for (uint32_t state = 0; state < domain->states; state++) {
        if (policy[state] != PPR_NONE && !ppr_is_terminal(domain, state)) {
            TRY_AT(pool->ctx, ppr_domain_check_pair(pool->ctx, domain, state, policy[state]),
                   "task '%s', %s", tasks->names.items[task], ppr_state_label(domain, state).text);
        }
    }
    TRY(GROW(pool, tasks->items[task].policy, domain->states));
    for (uint32_t state = 0; state < domain->states; state++) {
        tasks->items[task].policy[state] =
            ppr_is_terminal(domain, state) ? PPR_NONE : policy[state];
    }
    ppr_tasks_changed(tasks);
    return PPR_OK;
}

ppr_status ppr_tasks_set_values(ppr_tasks *tasks, uint32_t task, const double *q) {
    TRY(ppr_tasks_check(tasks, task));
    ppr_context *ctx = tasks->handle.pool.ctx;
    REQUIRE(ctx, q);
    TRY_AT(ctx, copy_values(tasks, q, &tasks->items[task].q), "task '%s'",
           tasks->names.items[task]);
    ppr_tasks_changed(tasks);
    return PPR_OK;
}

static ppr_status check_model(ppr_context *ctx, const ppr_domain *domain, const ppr_domain *model) {
    REQUIRE(ctx, model);
    TRY(ppr_domain_match(ctx, domain, model));
    if (model->dynamics == PPR_DYNAMICS_UNKNOWN) {
        return INVALID(ctx, "its model has no dynamics");
    }
    return PPR_OK;
}

ppr_status ppr_tasks_set_model(ppr_tasks *tasks, uint32_t task, const ppr_domain *model) {
    TRY(ppr_tasks_check(tasks, task));
    ppr_context *ctx = tasks->handle.pool.ctx;
    TRY_AT(ctx, check_model(ctx, tasks->domain, model), "task '%s'", tasks->names.items[task]);
    const ppr_domain *old = tasks->items[task].model;
    tasks->items[task].model = ppr_retain(model);
    ppr_release(old);
    ppr_tasks_changed(tasks);
    return PPR_OK;
}

ppr_status ppr_tasks_set_expert(ppr_tasks *tasks, const ppr_partitions *partitions) {
    REQUIRE(nullptr, tasks);
    ppr_context *ctx = tasks->handle.pool.ctx;
    if (partitions != nullptr) {
        TRY_AT(ctx,
               ppr_tasks_match(ctx, tasks, ppr_partitions_domain(partitions),
                               ppr_partitions_variables(partitions)),
               "the expert's partitions");
    }
    const ppr_partitions *old = tasks->expert;
    tasks->expert = ppr_retain(partitions);
    ppr_release(old);
    return PPR_OK;
}

uint32_t ppr_tasks_count(const ppr_tasks *tasks) {
    return tasks != nullptr ? tasks->names.count : 0;
}

const ppr_domain *ppr_tasks_domain(const ppr_tasks *tasks) {
    return tasks != nullptr ? tasks->domain : nullptr;
}

const ppr_variables *ppr_tasks_variables(const ppr_tasks *tasks) {
    return tasks != nullptr ? tasks->variables : nullptr;
}

const ppr_partitions *ppr_tasks_expert(const ppr_tasks *tasks) {
    return tasks != nullptr ? tasks->expert : nullptr;
}

const char *ppr_tasks_name(const ppr_tasks *tasks, uint32_t task) {
    return task < ppr_tasks_count(tasks) ? tasks->names.items[task] : nullptr;
}

uint32_t ppr_tasks_find(const ppr_tasks *tasks, const char *name) {
    return tasks != nullptr && name != nullptr ? ppr_names_find(&tasks->names, name, strlen(name))
                                               : PPR_NONE;
}

const double *ppr_tasks_features(const ppr_tasks *tasks, uint32_t task) {
    if (task >= ppr_tasks_count(tasks)) {
        return nullptr;
    }
    return &tasks->features[(size_t)task * tasks->variables->names.count];
}

uint32_t ppr_tasks_knowledge(const ppr_tasks *tasks, uint32_t task) {
    if (task >= ppr_tasks_count(tasks)) {
        return 0;
    }
    const ppr_task *item = &tasks->items[task];
    return (item->policy != nullptr ? PPR_KNOWS_POLICY : 0U) |
           (item->q != nullptr ? PPR_KNOWS_VALUES : 0U) |
           (item->model != nullptr ? PPR_KNOWS_MODEL : 0U) |
           (item->log.rows > 0 || item->counts.pair_count > 0 ? PPR_KNOWS_LOG : 0U);
}

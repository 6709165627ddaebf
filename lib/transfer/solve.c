/* Working out each task's Q-values and votes from whatever it was given. */
#include "base/parallel.h"
#include "mdp/plan/plan.h"
#include "transfer/tasks.h"

#include <math.h>

/* The tasks to solve from one kind of knowledge, and where their answers go. */
typedef struct batch {
    ppr_tasks *tasks;
    size_t count;
    uint32_t *task;
    double **q;
    uint32_t **policy;
} batch;

uint32_t ppr_best_action(const double *q, uint32_t actions) {
    double best = -INFINITY;
    double worst = INFINITY;
    uint32_t known = 0;
    for (uint32_t action = 0; action < actions; action++) {
        best = q[action] > best ? q[action] : best;
        worst = q[action] < worst ? q[action] : worst;
        known += isnan(q[action]) ? 0U : 1U;
    }
    const double good = isinf(best) ? best : best - 1e-12 * fabs(best);
    if (known == 0 || (known > 1 && worst >= good)) {
        return PPR_NONE;
    }
    uint32_t action = 0;
    while (!(q[action] >= good)) {
        action++;
    }
    return action;
}

static bool has_table(const ppr_task *task) {
    return task->model != nullptr && task->model->dynamics == PPR_DYNAMICS_TABLE;
}

ppr_status ppr_tasks_model(ppr_tasks *tasks, uint32_t task, ppr_domain **model) {
    TRY(ppr_tasks_check(tasks, task));
    ppr_context *ctx = tasks->handle.pool.ctx;
    REQUIRE(ctx, model);
    const ppr_task *item = &tasks->items[task];
    if (has_table(item) || (ppr_tasks_knowledge(tasks, task) & PPR_KNOWS_LOG) == 0) {
        *model = ppr_retain(item->model);
        return PPR_OK;
    }
    TRY(ppr_tasks_count_logs(tasks));
    return ppr_population_model(ctx, &tasks->derived.population, tasks->derived.experience[task],
                                model);
}

/* At discount 1 a task may be worth a finite amount only because the horizon cuts it off. */
static ppr_status plan_all(ppr_context *ctx, const ppr_domain *const *models, size_t count,
                           ppr_plan_options options, double *const *q, uint32_t *const *policy,
                           size_t *failed) {
    const ppr_status status = ppr_plan_many(ctx, models, count, &options, q, policy, failed);
    if (status != PPR_ERROR_NOT_FINITE || models[0]->horizon == 0) {
        return status;
    }
    options.steps = models[0]->horizon;
    return ppr_plan_many(ctx, models, count, &options, q, policy, failed);
}

static ppr_status solve_models(ppr_pool *scratch, const batch *work) {
    const ppr_domain **models = NEW(scratch, const ppr_domain *, work->count);
    TRY(ppr_pool_check(scratch));
    for (size_t i = 0; i < work->count; i++) {
        models[i] = work->tasks->items[work->task[i]].model;
    }
    ppr_plan_options options;
    ppr_plan_options_init(&options, sizeof options);
    size_t failed = work->count;
    const ppr_status status =
        plan_all(scratch->ctx, models, work->count, options, work->q, work->policy, &failed);
    if (status != PPR_OK && failed < work->count) {
        ppr_prefix_error(scratch->ctx, status, "task '%s'",
                         work->tasks->names.items[work->task[failed]]);
    }
    return status;
}

/* A log speaks only of states that it saw, and votes only where it compared actions and one won. */
static void keep_what_was_seen(const ppr_domain *domain, const ppr_experience *log, double margin,
                               double *q, uint32_t *policy) {
    for (uint32_t state = 0; state < domain->states; state++) {
        double *row = &q[(size_t)state * domain->actions];
        uint32_t tried = 0;
        uint32_t best = 0;
        for (uint32_t action = 0; policy[state] != PPR_NONE && action < domain->actions; action++) {
            tried += ppr_experience_find(log, state, action) != PPR_NONE;
            best += row[action] >= row[policy[state]] - margin;
        }
        for (uint32_t action = 0; tried == 0 && action < domain->actions; action++) {
            row[action] = NAN;
        }
        policy[state] = tried > 1 && best == 1 ? policy[state] : PPR_NONE;
    }
}

static ppr_status solve_log(ppr_context *ctx, void *data, size_t index, uint32_t) {
    const batch *work = data;
    const ppr_population *population = &work->tasks->derived.population;
    const ppr_experience *log = work->tasks->derived.experience[work->task[index]];
    ppr_plan_options options;
    ppr_plan_options_init(&options, sizeof options);
    options.tolerance *= population->largest > 0 ? population->largest : 1;
    ppr_domain *model = nullptr;
    TRY(ppr_population_model(ctx, population, log, &model));
    size_t failed = 0;
    const ppr_status status = plan_all(ctx, (const ppr_domain *[]){model}, 1, options,
                                       &work->q[index], &work->policy[index], &failed);
    ppr_domain_free(model);
    TRY_AT(ctx, status, "task '%s'", work->tasks->names.items[work->task[index]]);
    keep_what_was_seen(population->domain, log, 4 * options.tolerance, work->q[index],
                       work->policy[index]);
    return PPR_OK;
}

/* Collects the tasks with no Q-values yet that have a table, or that have a log. */
static ppr_status collect(ppr_pool *scratch, ppr_tasks *tasks, bool tables, batch *work) {
    ppr_derived *derived = &tasks->derived;
    const uint32_t count = tasks->names.count;
    *work = (batch){.tasks = tasks};
    work->task = NEW(scratch, uint32_t, count);
    work->q = NEW(scratch, double *, count);
    work->policy = NEW(scratch, uint32_t *, count);
    TRY(ppr_pool_check(scratch));
    for (uint32_t task = 0; task < count; task++) {
        const bool usable =
            tables ? has_table(&tasks->items[task]) : derived->experience[task] != nullptr;
        if (usable && derived->q[task] == nullptr) {
            work->task[work->count++] = task;
        }
    }
    const size_t pairs = ppr_domain_pairs(tasks->domain);
    double *q = NEW(&derived->pool, double, ppr_times(work->count, pairs));
    uint32_t *policies =
        NEW(&derived->pool, uint32_t, ppr_times(work->count, tasks->domain->states));
    TRY(ppr_pool_check(&derived->pool));
    for (size_t i = 0; i < work->count; i++) {
        const uint32_t task = work->task[i];
        derived->q[task] = work->q[i] = &q[i * pairs];
        work->policy[i] = &policies[i * tasks->domain->states];
        derived->policy[task] = derived->policy[task] ? derived->policy[task] : work->policy[i];
    }
    return PPR_OK;
}

static ppr_status vote_by_values(ppr_pool *pool, const ppr_domain *domain, const double *q,
                                 const uint32_t **votes) {
    uint32_t *policy = NEW(pool, uint32_t, domain->states);
    TRY(ppr_pool_check(pool));
    for (size_t state = 0; state < domain->states; state++) {
        policy[state] =
            q ? ppr_best_action(&q[state * domain->actions], domain->actions) : PPR_NONE;
    }
    *votes = policy;
    return PPR_OK;
}

static ppr_status solve(ppr_pool *scratch, ppr_tasks *tasks) {
    ppr_derived *derived = &tasks->derived;
    const uint32_t count = tasks->names.count;
    derived->q = NEW(&derived->pool, const double *, count);
    derived->policy = NEW(&derived->pool, const uint32_t *, count);
    TRY(ppr_pool_check(&derived->pool));
    for (uint32_t task = 0; task < count; task++) {
        derived->q[task] = tasks->items[task].q;
        derived->policy[task] = tasks->items[task].policy;
    }
    batch work = {};
    TRY(collect(scratch, tasks, true, &work));
    if (work.count > 0) {
        TRY(solve_models(scratch, &work));
    }
    TRY(collect(scratch, tasks, false, &work));
    TRY(ppr_parallel(scratch->ctx, "solving logs", work.count,
                     ppr_workers(scratch->ctx, work.count), solve_log, &work));
    for (uint32_t task = 0; task < count; task++) {
        if (derived->policy[task] == nullptr) {
            TRY(vote_by_values(&derived->pool, tasks->domain, derived->q[task],
                               &derived->policy[task]));
        }
    }
    return PPR_OK;
}

static ppr_status ensure_solved(ppr_tasks *tasks, uint32_t task, const void *output) {
    TRY(ppr_tasks_check(tasks, task));
    REQUIRE(tasks->handle.pool.ctx, output);
    if (tasks->derived.policy != nullptr) {
        return PPR_OK;
    }
    TRY(ppr_tasks_count_logs(tasks));
    ppr_pool scratch = {.ctx = tasks->handle.pool.ctx};
    const ppr_status status = solve(&scratch, tasks);
    ppr_pool_clear(&scratch);
    if (status != PPR_OK) {
        tasks->derived.policy = nullptr; /* The counts stay: the caller may be holding them. */
    }
    return status;
}

ppr_status ppr_tasks_policy(ppr_tasks *tasks, uint32_t task, const uint32_t **policy) {
    TRY(ensure_solved(tasks, task, policy));
    *policy = tasks->derived.policy[task];
    return PPR_OK;
}

ppr_status ppr_tasks_values(ppr_tasks *tasks, uint32_t task, const double **q) {
    TRY(ensure_solved(tasks, task, q));
    *q = tasks->derived.q[task];
    return PPR_OK;
}

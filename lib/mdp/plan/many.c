/* Solving many tasks. Those with the same dynamics as the first share its layout. */
#include "base/parallel.h"
#include "mdp/plan/planner.h"

typedef struct batch {
    const ppr_domain *const *domains;
    const ppr_plan_options *options;
    double *const *q;
    uint32_t *const *policy;
    ppr_layout layout;
    ppr_status *statuses;
} batch;

static ppr_status solve_task(ppr_pool *pool, const batch *work, size_t task) {
    const ppr_domain *domain = work->domains[task];
    ppr_planner planner = {.pool = pool};
    TRY(ppr_planner_open(&planner, domain, work->options));
    if (domain->table.first == work->domains[0]->table.first &&
        domain->discount == work->domains[0]->discount) {
        planner.layout = work->layout;
    }
    return ppr_planner_run(&planner, nullptr, work->q != nullptr ? work->q[task] : nullptr,
                           work->policy != nullptr ? work->policy[task] : nullptr);
}

static ppr_status job(ppr_context *ctx, void *data, size_t task, uint32_t) {
    const batch *work = data;
    ppr_pool scratch = {.ctx = ctx};
    work->statuses[task] = solve_task(&scratch, work, task);
    ppr_pool_clear(&scratch);
    return work->statuses[task];
}

static ppr_status solve_all(ppr_pool *pool, batch *work, size_t count, size_t *failed) {
    work->statuses = NEW(pool, ppr_status, count);
    TRY(ppr_pool_check(pool));
    if (count > 1 && work->domains[0]->dynamics == PPR_DYNAMICS_TABLE) {
        ppr_planner first = {.pool = pool};
        TRY(ppr_planner_open(&first, work->domains[0], work->options));
        if (first.steps == 0 && first.mdp.discount < 1) {
            TRY(ppr_lay_out(pool, &first.mdp, &work->layout));
        }
    }
    ppr_context *ctx = pool->ctx;
    const ppr_status status =
        ppr_parallel(ctx, "solving", count, ppr_workers(ctx, count), job, work);
    for (size_t task = count; task-- > 0;) {
        *failed = work->statuses[task] == status ? task : *failed;
    }
    return status;
}

ppr_status ppr_plan_many(ppr_context *ctx, const ppr_domain *const *domains, size_t count,
                         const ppr_plan_options *options, double *const *q, uint32_t *const *policy,
                         size_t *failed) {
    ppr_pool scratch = {.ctx = ctx};
    batch work = {.domains = domains, .options = options, .q = q, .policy = policy};
    size_t task = count;
    const ppr_status status = solve_all(&scratch, &work, count, &task);
    if (status != PPR_OK && failed != nullptr) {
        *failed = task;
    }
    ppr_pool_clear(&scratch);
    return status;
}

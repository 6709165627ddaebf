#include "mdp/optimum.h"

#include "base/context.h"

#include <ppr/plan.h>

#include <math.h>

static ppr_status find_stages(ppr_optimum *self, const ppr_domain *domain) {
    ppr_pool *pool = &self->handle.pool;
    const size_t width = domain->states + 1ULL;
    TRY(GROW(pool, self->stages, width));
    if (domain->horizon == 0) {
        return ppr_domain_solve(pool->ctx, domain, nullptr, self->stages, nullptr, nullptr);
    }
    for (bool settled = false; !settled && self->last_stage < domain->horizon;) {
        TRY(ppr_progress(pool->ctx, "planning", self->last_stage, domain->horizon));
        TRY(GROW(pool, self->stages, ppr_times(width, self->last_stage + 2)));
        const double *later = &self->stages[width * self->last_stage++];
        double *values = &self->stages[width * self->last_stage];
        settled = true;
        for (uint32_t state = 0; state < domain->states; state++) {
            values[state] = ppr_mdp_best(&self->mdp, state, later);
            settled &= fabs(values[state] - later[state]) <= 1e-14 * fabs(values[state]);
        }
    }
    return PPR_OK;
}

static double from_the_start(const ppr_domain *domain, const double *values) {
    double sum = 0;
    for (uint32_t i = 0; i < domain->start_count; i++) {
        sum += domain->start_chance[i] * values[domain->start_state[i]];
    }
    return sum;
}

static ppr_status find_random_return(ppr_pool *scratch, const ppr_domain *domain, double *result) {
    double *chances = NEW(scratch, double, ppr_domain_pairs(domain));
    double *values = NEW(scratch, double, domain->states);
    TRY(ppr_pool_check(scratch));
    for (uint32_t state = 0; state < domain->states; state++) {
        double *row = &chances[(size_t)state * domain->actions];
        double count = 0;
        for (uint32_t action = 0; action < domain->actions; action++) {
            row[action] = ppr_is_available(domain, state, action);
            count += row[action];
        }
        for (uint32_t action = 0; count > 0 && action < domain->actions; action++) {
            row[action] /= count;
        }
    }
    ppr_plan_options options;
    ppr_plan_options_init(&options, sizeof options);
    options.steps = domain->horizon;
    const ppr_status status = ppr_domain_evaluate(scratch->ctx, domain, &options, chances, values);
    *result = status == PPR_OK ? from_the_start(domain, values) : NAN;
    return status == PPR_ERROR_NOT_FINITE ? PPR_OK : status;
}

double ppr_optimum_work_out_gap(const ppr_optimum *optimum, uint64_t left, size_t pair) {
    const double gap = ppr_optimum_stage(optimum, left)[(uint32_t)pair / optimum->mdp.actions] -
                       ppr_mdp_backup(&optimum->mdp, pair, ppr_optimum_stage(optimum, left - 1));
    return gap > 0 ? gap : 0;
}

/* Tables pay only while they stay in the processor's cache. */
static ppr_status tabulate(ppr_optimum *self, const ppr_domain *domain) {
    constexpr size_t MOST_BYTES = 2U << 20U;
    ppr_pool *pool = &self->handle.pool;
    self->pairs = ppr_domain_pairs(domain);
    if (domain->table.first[self->pairs] <= MOST_BYTES / sizeof(ppr_cell)) {
        TRY(ppr_alias_new(pool, domain, &self->cells));
    }
    const size_t count = ppr_times(self->last_stage + 1, self->pairs);
    if (count > MOST_BYTES / sizeof(double)) {
        return PPR_OK;
    }
    double *gaps = NEW(pool, double, count);
    TRY(ppr_pool_check(pool));
    self->gaps = gaps;
    for (uint64_t later = 0; later <= self->last_stage; later++) {
        for (size_t pair = 0; pair < self->pairs; pair++) {
            *gaps++ = ppr_optimum_work_out_gap(self, later + 1, pair);
        }
    }
    return PPR_OK;
}

static ppr_status fill(ppr_optimum *self, const ppr_domain *domain) {
    self->horizon = domain->horizon > 0 ? domain->horizon : UINT64_MAX;
    TRY(ppr_mdp_view(&self->handle.pool, domain, &self->mdp));
    TRY(find_stages(self, domain));
    TRY(tabulate(self, domain));
    self->best_return = from_the_start(domain, ppr_optimum_stage(self, self->horizon));
    ppr_pool scratch = {.ctx = self->handle.pool.ctx};
    const ppr_status status = find_random_return(&scratch, domain, &self->random_return);
    ppr_pool_clear(&scratch);
    return status;
}

ppr_status ppr_optimum_new(ppr_context *ctx, const ppr_domain *domain, ppr_optimum **optimum) {
    ppr_optimum *made = nullptr;
    TRY(NEW_HANDLE(ctx, made, nullptr));
    return HAND_OVER(fill(made, domain), made, optimum);
}

/* The planner's entry points, and the choice of algorithm. */
#include "base/sized.h"
#include "mdp/plan/planner.h"

#include <float.h>
#include <string.h>

static const ppr_plan_options defaults = {.size = sizeof defaults, .tolerance = 1e-7};

void ppr_plan_options_init(ppr_plan_options *options, size_t size) {
    ppr_sized_init(options, size, &defaults);
}

ppr_status ppr_planner_tick(ppr_planner *self, size_t rows) {
    self->sweeps++;
    self->work += rows + self->mdp.states;
    if (self->work < 1U << 22) {
        return PPR_OK;
    }
    self->work = 0;
    return ppr_progress(self->pool->ctx, "planning", self->sweeps, self->steps);
}

ppr_status ppr_planner_refuse(const ppr_planner *self, uint32_t state, const char *why) {
    ppr_context *ctx = self->pool->ctx;
    if (self->names == nullptr) {
        return FAIL(ctx, PPR_ERROR_NOT_FINITE, "the value of state %u %s", state, why);
    }
    return FAIL(ctx, PPR_ERROR_NOT_FINITE, "the value of %s %s",
                ppr_state_label(self->names, state).text, why);
}

/* Leaves the values of all steps but the first. */
static ppr_status backward_induction(ppr_planner *self) {
    const ppr_mdp *mdp = &self->mdp;
    double *earlier = NEW(self->pool, double, mdp->states + 1);
    TRY(ppr_pool_check(self->pool));
    bool changed = true;
    double weight = 1;
    for (uint64_t step = 1; step < self->steps && changed && weight >= DBL_MIN; step++) {
        TRY(ppr_planner_tick(self, mdp->first[(size_t)mdp->states * mdp->actions]));
        double *later = self->values;
        changed = false;
        for (uint32_t state = 0; state < mdp->states; state++) {
            earlier[state] = ppr_mdp_best(mdp, state, later);
            changed |= fabs(earlier[state] - later[state]) > 0;
        }
        self->values = earlier;
        earlier = later;
        weight *= mdp->discount;
    }
    return PPR_OK;
}

static ppr_status find_values(ppr_planner *self) {
    if (self->steps > 0) {
        return backward_induction(self);
    }
    if (self->mdp.discount == 1) {
        TRY(ppr_endings_start(self));
        TRY(ppr_planner_order(self));
        return ppr_policy_iteration(self);
    }
    if (!self->layout.ready) {
        TRY(ppr_lay_out(self->pool, &self->mdp, &self->layout));
    }
    TRY(ppr_planner_order(self));
    bool solved = false;
    if (self->layout.stencils != nullptr) {
        TRY(ppr_value_iteration(self, &solved));
    }
    return solved ? PPR_OK : ppr_policy_iteration(self);
}

ppr_status ppr_planner_run(ppr_planner *self, double *values, double *q, uint32_t *policy) {
    const ppr_mdp *mdp = &self->mdp;
    if (!(self->tolerance > 0 && isfinite(self->tolerance))) {
        return INVALID(self->pool->ctx, "the tolerance is %g; it must be positive and finite",
                       self->tolerance);
    }
    self->values = NEW(self->pool, double, mdp->states + 1);
    self->policy = NEW(self->pool, uint32_t, mdp->states);
    self->order = NEW(self->pool, uint32_t, mdp->states);
    TRY(ppr_pool_check(self->pool));
    memset(self->policy, 0xFF, mdp->states * sizeof *self->policy);
    /* Rewards in tiny units deserve as good a policy as any. */
    double unit = 0;
    for (size_t pair = 0; pair < (size_t)mdp->states * mdp->actions && unit < 1; pair++) {
        unit = ppr_larger(fabs(mdp->reward[pair]), unit);
    }
    self->tolerance *= fmin(unit, 1);
    TRY(find_values(self));
    return ppr_planner_finish(self, values, q, policy);
}

ppr_status ppr_planner_open(ppr_planner *self, const ppr_domain *domain,
                            const ppr_plan_options *options) {
    ppr_plan_options chosen = defaults;
    TRY(ppr_sized_read(self->pool->ctx, "ppr_plan_options", options, &chosen));
    self->names = domain;
    self->tolerance = chosen.tolerance;
    self->steps = chosen.steps;
    return ppr_mdp_view(self->pool, domain, &self->mdp);
}

ppr_status ppr_plan(ppr_context *ctx, const ppr_mdp *mdp, const ppr_plan_options *options,
                    double *values, double *q, uint32_t *policy) {
    ppr_pool scratch = {.ctx = ctx};
    ppr_planner planner = {
        .pool = &scratch, .mdp = *mdp, .tolerance = options->tolerance, .steps = options->steps};
    const ppr_status status = ppr_planner_run(&planner, values, q, policy);
    ppr_pool_clear(&scratch);
    return status;
}

ppr_status ppr_domain_solve(ppr_context *context, const ppr_domain *domain,
                            const ppr_plan_options *options, double *values, double *q,
                            uint32_t *policy) {
    REQUIRE(context, context);
    REQUIRE(context, domain);
    ppr_pool scratch = {.ctx = context};
    ppr_planner planner = {.pool = &scratch};
    ppr_status status = ppr_planner_open(&planner, domain, options);
    if (status == PPR_OK) {
        status = ppr_planner_run(&planner, values, q, policy);
    }
    ppr_pool_clear(&scratch);
    return status;
}

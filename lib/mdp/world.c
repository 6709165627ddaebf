#include "mdp/world.h"

#include "base/context.h"

#include <inttypes.h>
#include <math.h>

/* With no horizon, an episode goes on until the discount has shrunk rewards by this much. */
constexpr double NEGLIGIBLE = 1e-9;

static uint64_t step_limit(const ppr_domain *domain) {
    if (domain->horizon > 0) {
        return domain->horizon;
    }
    const double steps = domain->discount < 1 ? log(NEGLIGIBLE) / log(domain->discount) : INFINITY;
    return steps < (double)PPR_ENDLESS ? (uint64_t)steps + 1 : PPR_ENDLESS;
}

ppr_status ppr_world_open(ppr_context *ctx, const ppr_domain *domain, ppr_random *random,
                          ppr_world *world) {
    if (domain->dynamics == PPR_DYNAMICS_UNKNOWN) {
        return FAIL(ctx, PPR_ERROR_UNSUPPORTED, "a domain with no dynamics cannot be simulated");
    }
    *world = (ppr_world){.ctx = ctx,
                         .domain = domain,
                         .random = random,
                         .limit = step_limit(domain),
                         .noisy = domain->noise != PPR_NOISE_NONE,
                         .first = domain->table.first};
    const ppr_model *model = &domain->simulator;
    if (domain->dynamics == PPR_DYNAMICS_SIMULATOR && model->begin_run != nullptr) {
        ppr_clear_error(ctx);
        TRY_AT(ctx, model->begin_run(model->user, ctx, random, &world->run), "begin_run");
    }
    return PPR_OK;
}

void ppr_world_close(const ppr_world *world) {
    const ppr_model *model = &world->domain->simulator;
    if (world->domain->dynamics == PPR_DYNAMICS_SIMULATOR && model->end_run != nullptr) {
        model->end_run(model->user, world->ctx, world->run);
    }
}

ppr_status ppr_world_reset(const ppr_world *world, uint32_t *state) {
    const ppr_domain *domain = world->domain;
    ppr_context *ctx = world->ctx;
    const double unit = ppr_random_unit(world->random);
    uint32_t low = 0;
    for (uint32_t left = domain->start_count; left > 1; left -= left / 2) {
        low += left / 2 & -(uint32_t)(domain->start_before[low + left / 2] <= unit);
    }
    *state = domain->start_state[low];
    const ppr_model *model = &domain->simulator;
    if (domain->dynamics == PPR_DYNAMICS_SIMULATOR && model->reset != nullptr) {
        ppr_clear_error(ctx);
        TRY_AT(ctx, model->reset(model->user, ctx, world->run, world->random, state), "reset");
        TRY_AT(ctx, ppr_check_index(ctx, "state", *state, domain->states), "reset");
    }
    return PPR_OK;
}

static ppr_status simulate(const ppr_world *world, uint32_t state, uint32_t action,
                           ppr_step *step) {
    const ppr_domain *domain = world->domain;
    const ppr_model *model = &domain->simulator;
    ppr_context *ctx = world->ctx;
    *step = (ppr_step){.size = sizeof *step, .next_state = PPR_NONE};
    ppr_clear_error(ctx);
    TRY(model->step(model->user, ctx, world->run, world->random, state, action, step));
    if (step->next_state != PPR_END) {
        TRY(ppr_check_index(ctx, "next state", step->next_state, domain->states));
    }
    TRY(ppr_check_reward(ctx, step->reward));
    if (domain->noise == PPR_NOISE_BERNOULLI && !(step->reward >= 0 && step->reward <= 1)) {
        return INVALID(ctx, "the reward is %g; Bernoulli noise needs a chance", step->reward);
    }
    return ppr_check_ending(ctx, step->ending);
}

ppr_status ppr_world_move(const ppr_world *world, size_t pair, ppr_step *step) {
    const ppr_domain *domain = world->domain;
    if (domain->dynamics == PPR_DYNAMICS_TABLE) {
        const uint32_t *first = &domain->table.first[pair];
        double unit = ppr_random_unit(world->random);
        const uint32_t row = ppr_pick(&domain->table.probability[*first], first[1] - *first, &unit);
        *step = ppr_row_step(domain, pair, *first + row);
        return PPR_OK;
    }
    TRY_AT(
        world->ctx,
        simulate(world, (uint32_t)pair / domain->actions, (uint32_t)pair % domain->actions, step),
        "the step from %s", ppr_pair_label(domain, pair).text);
    step->ending = ppr_ending_at(domain, step->next_state, step->ending);
    return PPR_OK;
}

double ppr_world_add_noise(const ppr_world *world, double reward) {
    return world->domain->noise == PPR_NOISE_BERNOULLI
               ? ppr_random_unit(world->random) < reward
               : reward + world->domain->noise_sd * ppr_random_normal(world->random);
}

ppr_status ppr_world_check_cut_off(const ppr_world *world) {
    if (world->domain->horizon == 0 && world->limit == PPR_ENDLESS) {
        return FAIL(world->ctx, PPR_ERROR_LIMIT,
                    "an episode has not ended after %" PRIu64 " steps; give the domain a horizon",
                    PPR_ENDLESS);
    }
    return PPR_OK;
}

/* Simulating a domain, whether its dynamics are a table or a user's callbacks. */
#pragma once

#include "base/random.h"
#include "mdp/domain.h"

typedef struct ppr_world {
    ppr_context *ctx;
    const ppr_domain *domain;
    ppr_random *random;
    void *run;
    uint64_t limit; /* The steps after which an episode is cut off. */
} ppr_world;

/* An episode with no horizon that runs this long is taken never to end. */
constexpr uint64_t PPR_ENDLESS = 10'000'000;

/* If it succeeds, it must be followed by ppr_world_close(). */
[[nodiscard]] ppr_status ppr_world_open(ppr_context *ctx, const ppr_domain *domain,
                                        ppr_random *random, ppr_world *world);
void ppr_world_close(const ppr_world *world);

/* Whether different runs of this domain may go on in different threads. */
static inline bool ppr_world_thread_safe(const ppr_domain *domain) {
    return domain->dynamics != PPR_DYNAMICS_SIMULATOR || domain->simulator.thread_safe;
}

[[nodiscard]] ppr_status ppr_world_reset(const ppr_world *world, uint32_t *state);

/* The parts of ppr_world_step() that are too rare to inline. */
ppr_status ppr_world_simulate(const ppr_world *world, uint32_t state, uint32_t action,
                              ppr_step *step);
ppr_status ppr_world_cut_off(const ppr_world *world, ppr_step *step);

/* Takes an available action as step number `index` of an episode. */
[[nodiscard]] static inline ppr_status ppr_world_step(const ppr_world *world, uint64_t index,
                                                      uint32_t state, uint32_t action,
                                                      ppr_step *step) {
    const ppr_domain *domain = world->domain;
    if (domain->dynamics == PPR_DYNAMICS_TABLE) {
        const ppr_table *table = &domain->table;
        const size_t pair = (size_t)state * domain->actions + action;
        const uint32_t first = table->first[pair];
        double unit = ppr_random_unit(world->random);
        const uint32_t row =
            first + ppr_pick(&table->probability[first], table->first[pair + 1] - first, &unit);
        step->reward = ppr_row_reward(table, pair, row);
        step->next_state = table->next[row] < domain->states ? table->next[row] : PPR_END;
        step->ending = PPR_CONTINUES;
    } else {
        TRY(ppr_world_simulate(world, state, action, step));
    }
    if (domain->noise == PPR_NOISE_BERNOULLI) {
        step->reward = ppr_random_unit(world->random) < step->reward;
    } else if (domain->noise == PPR_NOISE_GAUSSIAN) {
        step->reward += domain->noise_sd * ppr_random_normal(world->random);
    }
    step->ending = ppr_ending_at(domain, step->next_state, step->ending);
    if (index + 1 >= world->limit && step->ending == PPR_CONTINUES) {
        return ppr_world_cut_off(world, step);
    }
    return PPR_OK;
}

/* The world's own mask for a state, or null if it allows every action. */
static inline const uint8_t *ppr_world_mask(const ppr_world *world, uint32_t state) {
    const ppr_domain *domain = world->domain;
    return domain->available ? &domain->available[(size_t)state * domain->actions] : nullptr;
}

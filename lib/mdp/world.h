/* Simulating a domain, whether its dynamics are a table or a user's callbacks. */
#pragma once

#include "base/random.h"
#include "mdp/alias.h"

typedef struct ppr_world {
    ppr_context *ctx;
    const ppr_domain *domain;
    ppr_random *random;
    void *run;
    uint64_t limit; /* The steps after which an episode is cut off. */
    bool noisy;
    const uint32_t *first;
    const ppr_cell *cells; /* The caller may set them, to draw from a table faster. */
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

/* The parts of ppr_world_step() that are not worth inlining. */
ppr_status ppr_world_move(const ppr_world *world, size_t pair, ppr_step *step);
double ppr_world_add_noise(const ppr_world *world, double reward);
ppr_status ppr_world_check_cut_off(const ppr_world *world);

/* Takes an available action, `pair` being state * actions + action, as step number `index` of an
 * episode. */
[[nodiscard, gnu::always_inline]] static inline ppr_status
ppr_world_step(const ppr_world *world, uint64_t index, size_t pair, ppr_step *step) {
    if (world->cells != nullptr) {
        ppr_alias_draw(world->cells, &world->first[pair], ppr_random_bits(world->random), step);
    } else {
        ppr_step taken; /* Apart from `step`, which can then stay in registers. */
        TRY(ppr_world_move(world, pair, &taken));
        /* Field by field: one wide load of several fresh stores would stall. */
        step->reward = taken.reward;
        step->next_state = taken.next_state;
        step->ending = taken.ending;
    }
    if (world->noisy) {
        step->reward = ppr_world_add_noise(world, step->reward);
    }
    if (index + 1 >= world->limit && step->ending == PPR_CONTINUES) {
        step->ending = PPR_CUT_OFF;
        return ppr_world_check_cut_off(world);
    }
    return PPR_OK;
}

/* The world's own mask for a state, or null if it allows every action. */
static inline const uint8_t *ppr_world_mask(const ppr_world *world, uint32_t state) {
    const ppr_domain *domain = world->domain;
    return domain->restricts ? &domain->available[(size_t)state * domain->actions] : nullptr;
}

/* Finding the patterns that states share. */
#include "mdp/plan/stencil.h"

#include <string.h>

/* Patterns are remembered in a cache of this many; one that was pushed out is made again. */
constexpr uint32_t CACHE_BITS = 8;

static bool same_rows(const ppr_mdp *mdp, uint32_t state, uint32_t example) {
    const uint32_t *ours = mdp->first + (size_t)state * mdp->actions;
    const uint32_t *theirs = mdp->first + (size_t)example * mdp->actions;
    uint32_t differences = 0;
    for (uint32_t action = 1; action <= mdp->actions; action++) {
        differences |= (ours[action] - ours[0]) ^ (theirs[action] - theirs[0]);
    }
    if (differences != 0) {
        return false;
    }
    const size_t rows = ours[mdp->actions] - ours[0];
    const uint32_t *next = mdp->next + ours[0];
    const uint32_t *other = mdp->next + theirs[0];
    for (size_t row = 0; row < rows; row++) {
        differences |= (next[row] - other[row]) ^ (state - example);
    }
    return differences == 0 && memcmp(mdp->probability + ours[0], mdp->probability + theirs[0],
                                      rows * sizeof(double)) == 0;
}

static uint32_t cache_slot(const ppr_mdp *mdp, uint32_t state) {
    const uint32_t *first = mdp->first + (size_t)state * mdp->actions;
    uint32_t hash = 0;
    for (uint32_t row = first[0]; row < first[mdp->actions]; row++) {
        hash =
            hash * 33 + mdp->next[row] - state + (uint32_t)(int32_t)(mdp->probability[row] * 1e6);
    }
    return hash * 0x9E3779B9U >> (32 - CACHE_BITS);
}

/* The index of a shift, which is added if it is new; PPR_STENCIL_WIDTH if there is no room. */
static uint32_t find_shift(ppr_stencil *stencil, uint32_t shift) {
    uint32_t index = 0;
    while (index < stencil->width && stencil->shift[index] != shift) {
        index++;
    }
    if (index == stencil->width && index < PPR_STENCIL_WIDTH) {
        stencil->shift[stencil->width++] = shift;
    }
    return index;
}

static void weigh_action(const ppr_mdp *mdp, ppr_stencil *stencil, uint32_t action) {
    const uint32_t state = stencil->example;
    const size_t pair = (size_t)state * mdp->actions + action;
    ppr_lanes *weights = stencil->weights + (size_t)(action / PPR_LANES) * (stencil->width + 1);
    const uint32_t lane = action % PPR_LANES;
    if (action >= mdp->actions || mdp->first[pair] == mdp->first[pair + 1]) {
        weights[0][lane] = NAN;
        return;
    }
    const double stay = weights[0][lane] = ppr_stay(mdp, state, pair);
    for (uint32_t row = mdp->first[pair]; row < mdp->first[pair + 1]; row++) {
        if (mdp->next[row] != state) {
            weights[1 + find_shift(stencil, mdp->next[row] - state)][lane] +=
                mdp->discount * stay * mdp->probability[row];
        }
    }
}

/* Null if the state has too many successors, or if the pool fails. */
static const ppr_stencil *make_stencil(ppr_pool *pool, const ppr_mdp *mdp, uint32_t state) {
    const uint32_t *first = mdp->first + (size_t)state * mdp->actions;
    ppr_stencil head = {.example = state};
    for (uint32_t row = first[0]; row < first[mdp->actions]; row++) {
        if (mdp->next[row] != state &&
            find_shift(&head, mdp->next[row] - state) == PPR_STENCIL_WIDTH) {
            return nullptr;
        }
    }
    ppr_stencil *stencil = ppr_pool_take(
        pool, 1, sizeof head + sizeof(ppr_lanes) * ppr_groups(mdp) * (head.width + 1));
    if (stencil != nullptr) {
        *stencil = head;
        for (uint32_t action = 0; action < ppr_groups(mdp) * PPR_LANES; action++) {
            weigh_action(mdp, stencil, action);
        }
    }
    return stencil;
}

ppr_status ppr_find_stencils(ppr_pool *pool, const ppr_mdp *mdp, ppr_layout *layout) {
    if (mdp->actions > PPR_STENCIL_WIDTH) {
        return PPR_OK;
    }
    const ppr_stencil **stencils = NEW(pool, const ppr_stencil *, mdp->states);
    TRY(ppr_pool_check(pool));
    const ppr_stencil *cache[1U << CACHE_BITS] = {};
    const ppr_stencil *stencil = nullptr;
    uint32_t made = 0;
    for (uint32_t state = 0; state < mdp->states; state++) {
        if (stencil == nullptr || !same_rows(mdp, state, stencil->example)) {
            const ppr_stencil **cached = &cache[cache_slot(mdp, state)];
            if (*cached == nullptr || !same_rows(mdp, state, (*cached)->example)) {
                /* Where states have little in common, stencils would only cost memory. */
                *cached = made++ < 32 + state / 2 ? make_stencil(pool, mdp, state) : nullptr;
            }
            stencil = *cached;
        }
        if (stencil == nullptr) {
            return ppr_pool_check(pool);
        }
        stencils[state] = stencil;
    }
    layout->stencils = stencils;
    return PPR_OK;
}

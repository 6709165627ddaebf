/* Dynamics in the form that sweeps read fastest. In a grid, a queue or a stock, most states have
 * the same rows but for a shift. Such a pattern is stored once, with its actions side by side. */
#pragma once

#include "mdp/plan/planner.h"

/* A number for each of four actions. */
constexpr uint32_t PPR_LANES = 4;
typedef double ppr_lanes[PPR_LANES];
typedef double ppr_vector [[gnu::vector_size(sizeof(ppr_lanes)), gnu::aligned(8), gnu::may_alias]];

/* The most successors that a state may have, over all its actions, and the most actions. */
constexpr uint32_t PPR_STENCIL_WIDTH = 32;

typedef struct ppr_stencil {
    uint32_t example; /* The first state to have it. */
    uint32_t width;
    uint32_t shift[PPR_STENCIL_WIDTH]; /* Each other successor less the state, modulo 2³². */
    /* For each group of actions, a factor for the reward (NaN if the action is unavailable) and
     * then a weight for each successor. They allow for the discount and for staying put. */
    ppr_lanes weights[];
} ppr_stencil;

static inline uint32_t ppr_groups(const ppr_mdp *mdp) {
    return (mdp->actions + PPR_LANES - 1) / PPR_LANES;
}

/* A group's factors, followed by its weights. */
static inline const ppr_lanes *ppr_stencil_group(const ppr_stencil *stencil, size_t group) {
    return stencil->weights + group * (stencil->width + 1);
}

/* For each action in a group, the weighted values of a state's other successors. */
[[gnu::always_inline]] static inline void ppr_stencil_ahead(const ppr_stencil *stencil,
                                                            size_t group, uint32_t state,
                                                            const double *values,
                                                            ppr_vector *ahead) {
    const ppr_vector *weights = (const ppr_vector *)ppr_stencil_group(stencil, group) + 1;
    ppr_vector sums = {};
    for (uint32_t i = 0; i < stencil->width; i++) {
        sums += weights[i] * values[state + stencil->shift[i]];
    }
    *ahead = sums;
}

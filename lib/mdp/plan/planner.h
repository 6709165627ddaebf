/* What the planner's files share. */
#pragma once

#include "base/context.h"
#include "mdp/plan/plan.h"

#include <math.h>

/* Differences below this share of the numbers compared are taken for rounding. */
constexpr double PPR_ROUNDING = 0x1p-48;

/* What is worked out from the dynamics and the discount alone, so that tasks can share it. */
typedef struct ppr_layout {
    bool ready;
    const struct ppr_stencil *const *stencils; /* For each state; null if few would be shared. */
    /* The states that lead to a state are from[first[state]] and on. Null until needed. */
    const uint32_t *first;
    const uint32_t *from;
} ppr_layout;

/* One task while it is solved. */
typedef struct ppr_planner {
    ppr_pool *pool;
    ppr_mdp mdp;
    const ppr_domain *names; /* For messages; may be null. */
    double tolerance;
    uint64_t steps;
    bool plain; /* Keeps to the instructions that every processor has. */
    ppr_layout layout;
    double *values;   /* For each state, and then a 0. */
    uint32_t *policy; /* PPR_NONE where the value is 0: at the end, or at rest. */
    uint32_t *order;  /* The states, in the order to sweep them. */
    uint8_t *settled; /* Where no other action is near the policy's; may be null. */
    double risen;     /* No value has risen by more than this in policy iteration. */
    uint32_t depth;   /* The most steps from a state to the front of that order. */
    uint64_t work;    /* Rows read since progress was last reported. */
    uint64_t sweeps;
    struct ppr_endings *endings; /* Only at discount 1. */
} ppr_planner;

/* Unlike fmax(), this compiles to one instruction. */
static inline double ppr_larger(double a, double b) {
    return a > b ? a : b;
}

/* After a sweep that moves no value by more than this, none is off by the tolerance. */
static inline double ppr_small_change(const ppr_planner *self) {
    return self->tolerance * (1 - self->mdp.discount) / 4;
}

/* The discounted number of times that an action is taken until it leaves its state. Multiplying
 * by this solves for the chance of staying put at once. */
static inline double ppr_stay(const ppr_mdp *mdp, uint32_t state, size_t pair) {
    double moving = 0;
    for (uint32_t row = mdp->first[pair]; row < mdp->first[pair + 1]; row++) {
        moving += mdp->next[row] != state ? mdp->probability[row] : 0;
    }
    return 1 / (1 - mdp->discount + mdp->discount * moving);
}

/* With more states than this, values are out of the near caches, and sweeps fetch them ahead. */
constexpr uint32_t PPR_NEAR_STATES = 1U << 15;
constexpr uint32_t PPR_AHEAD = 8;

/* Asks for the values that a state's backups will read. */
[[gnu::always_inline]] static inline void ppr_fetch_values(const ppr_planner *self,
                                                           uint32_t state) {
    const ppr_mdp *mdp = &self->mdp;
    const bool one = self->settled != nullptr && self->settled[state];
    const uint32_t *first =
        &mdp->first[(size_t)state * mdp->actions + (one ? self->policy[state] : 0)];
    for (size_t row = first[0], end = first[one ? 1 : mdp->actions]; row < end; row++) {
        __builtin_prefetch(&self->values[mdp->next[row]]);
    }
}

/* Counts a sweep over that many rows, and reports progress now and then. */
[[nodiscard]] ppr_status ppr_planner_tick(ppr_planner *self, size_t rows);

/* Fails with PPR_ERROR_NOT_FINITE and "the value of state 7 " followed by `why`. */
ppr_status ppr_planner_refuse(const ppr_planner *self, uint32_t state, const char *why);

/* Solves `self->mdp`, given the fields up to `steps`. */
[[nodiscard]] ppr_status ppr_planner_run(ppr_planner *self, double *values, double *q,
                                         uint32_t *policy);

/* Checks a public call's arguments, and sets the fields that ppr_planner_run() needs. */
[[nodiscard]] ppr_status ppr_planner_open(ppr_planner *self, const ppr_domain *domain,
                                          const ppr_plan_options *options);

/* stencil.c: sets `layout->stencils`, if they would pay. */
[[nodiscard]] ppr_status ppr_find_stencils(ppr_pool *pool, const ppr_mdp *mdp, ppr_layout *layout);

/* order.c: makes a layout, for a discount below 1. */
[[nodiscard]] ppr_status ppr_lay_out(ppr_pool *pool, const ppr_mdp *mdp, ppr_layout *layout);

/* Sets `order`, `depth` and the first `values`. */
[[nodiscard]] ppr_status ppr_planner_order(ppr_planner *self);

/* value_iteration.c: sweeps `values` for a while, and sets *solved if that made them optimal. */
[[nodiscard]] ppr_status ppr_value_iteration(ppr_planner *self, bool *solved);

/* policy_iteration.c: makes `values` optimal, starting from what they are. */
[[nodiscard]] ppr_status ppr_policy_iteration(ppr_planner *self);

/* chain.c: moves `values` towards those of `policy`, until a sweep would change none by more than
 * `goal` or than rounding, which sets *reached, or for about `most_sweeps`. */
typedef struct ppr_chain ppr_chain;
[[nodiscard]] ppr_status ppr_chain_new(ppr_planner *planner, ppr_chain **chain);
[[nodiscard]] ppr_status ppr_chain_solve(ppr_chain *self, double goal, uint64_t most_sweeps,
                                         bool *reached);

/* endings.c, for discount 1. A state can rest if it can go on for ever with no reward. */
typedef struct ppr_endings {
    uint32_t *first; /* The pairs that lead to a state are from[first[state]] and on. */
    uint32_t *from;
    uint32_t *rest;  /* For each state, an action that rests, or PPR_NONE. */
    uint32_t *depth; /* After a search, the fewest steps to an end, or PPR_NONE. */
    uint32_t *queue;
    uint8_t *usable; /* The pairs that a search may use. */
} ppr_endings;

/* Sets `endings`, and a `policy` that surely ends or rests; or fails if there is none. */
[[nodiscard]] ppr_status ppr_endings_start(ppr_planner *self);

/* Sets `depth` for `policy`, and returns whether it ends or rests from every state. */
bool ppr_endings_check(ppr_planner *self);

/* Replaces each action of `policy` by the usable one that makes most surely for an end. */
void ppr_endings_steer(ppr_planner *self);

/* greedy.c: turns `values` into the caller's outputs. */
[[nodiscard]] ppr_status ppr_planner_finish(ppr_planner *self, double *values, double *q,
                                            uint32_t *policy);

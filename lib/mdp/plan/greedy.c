/* From values to Q-values and a policy, with ties broken the same way every time. */
#include "mdp/plan/stencil.h"

#include <string.h>

/* Fills in the Q-values of a state that is not terminal. */
[[gnu::always_inline]] static inline void back_up(const ppr_planner *self, uint32_t actions,
                                                  uint32_t state, double *restrict q) {
    const ppr_mdp *mdp = &self->mdp;
    const size_t pair = (size_t)state * actions;
    if (self->layout.stencils == nullptr) {
        /* Where one action is far ahead, the others are needed only if the caller wants them. */
        const bool settled = self->settled != nullptr && self->settled[state];
        for (uint32_t action = 0; action < actions; action++) {
            const bool needed =
                settled ? action == self->policy[state] : ppr_mdp_allows(mdp, state, action);
            if (!settled && ppr_mdp_repeats(mdp, pair + action)) {
                q[action] = q[action - mdp->twin[pair + action]];
            } else {
                q[action] = needed ? ppr_mdp_backup(mdp, pair + action, self->values) : NAN;
            }
        }
        return;
    }
    const ppr_stencil *stencil = self->layout.stencils[state];
    const double own = self->values[state];
    for (uint32_t action = 0; action < actions; action += PPR_LANES) {
        const ppr_vector *stay = (const ppr_vector *)ppr_stencil_group(stencil, action / PPR_LANES);
        ppr_vector ahead;
        ppr_stencil_ahead(stencil, action / PPR_LANES, state, self->values, &ahead);
        ahead = own + (ahead - own) / *stay; /* This undoes the allowance for staying put. */
        for (uint32_t lane = 0; lane < PPR_LANES && action + lane < actions; lane++) {
            q[action + lane] = mdp->reward[pair + action + lane] + ahead[lane];
        }
    }
}

/* A tie may be taken at every step, so it gets one step's share of the tolerance. */
static double share_of_step(const ppr_planner *self) {
    const double share = 1 - self->mdp.discount;
    if (self->steps > 0) {
        return ppr_larger(share, 1 / (double)self->steps);
    }
    return share > 0 ? share : 0x1p-16;
}

/* How far rounding may have moved a Q-value. */
static inline double blur(double q, double reward) {
    return 2 * PPR_ROUNDING * ppr_larger(fabs(reward), fabs(q));
}

static inline bool ties(double q, double reward, double line) {
    return q + blur(q, reward) >= line;
}

/* Sets the state's value, and returns the least Q-value that ties with it. The margin shrinks with
 * positive values, so that tiny ones still point the way. Tiny losses say more of the order of the
 * sweeps than of the task. */
static inline double tie_line(const ppr_planner *self, uint32_t actions, double share,
                              const double *q, const double *reward, double *value) {
    double best = -INFINITY;
    double surely = -INFINITY;
#pragma GCC unroll 4
    for (uint32_t action = 0; action < actions; action++) {
        best = ppr_larger(q[action], best);
        surely = ppr_larger(q[action] - blur(q[action], reward[action]), surely);
    }
    *value = best;
    const double margin = self->tolerance / 2;
    return surely - share * (best > 0 && best / 256 < margin ? best / 256 : margin);
}

/* At discount 1, putting off a reward for ever ties with collecting it. */
static void break_ties_towards_ends(ppr_planner *self) {
    ppr_endings_steer(self);
    for (uint32_t state = 0; state < self->mdp.states; state++) {
        if (self->policy[state] == PPR_NONE) {
            self->policy[state] = self->endings->rest[state];
        }
    }
}

/* `spare` has room for one state's Q-values, in case `q` is null. */
[[gnu::always_inline]] static inline ppr_status decide(const ppr_planner *self, uint32_t actions,
                                                       double *restrict values, double *restrict q,
                                                       double *restrict spare) {
    const ppr_mdp *mdp = &self->mdp;
    const double share = share_of_step(self);
    for (uint32_t state = 0; state < mdp->states; state++) {
        const size_t pair = (size_t)state * actions;
        const double *reward = mdp->reward + pair;
        double *own = q != nullptr ? q + pair : spare;
        double value = 0;
        double line = 0;
        if (ppr_mdp_ends(mdp, state)) {
            for (uint32_t action = 0; action < actions; action++) {
                own[action] = NAN;
            }
        } else {
            if (mdp->states > PPR_NEAR_STATES && self->layout.stencils == nullptr &&
                state + PPR_AHEAD < mdp->states) {
                ppr_fetch_values(self, state + PPR_AHEAD);
            }
            back_up(self, actions, state, own);
            line = tie_line(self, actions, share, own, reward, &value);
        }
        if (!isfinite(value)) {
            return ppr_planner_refuse(self, state, "is too large for a double");
        }
        if (values != nullptr) {
            values[state] = value;
        }
        uint32_t lowest = PPR_NONE;
#pragma GCC unroll 4
        for (uint32_t action = actions; action-- > 0;) {
            lowest = ties(own[action], reward[action], line) ? action : lowest;
        }
        for (uint32_t action = 0; self->endings != nullptr && action < actions; action++) {
            self->endings->usable[pair + action] =
                ties(own[action], reward[action], line) || action == self->policy[state];
        }
        self->policy[state] = self->endings == nullptr ? lowest : self->policy[state];
    }
    return PPR_OK;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] static ppr_status wide_decide(const ppr_planner *self, double *values,
                                                      double *q, double *spare) {
    const ppr_planner copy = *self; /* Which no store can change, so it stays in registers. */
    return decide(&copy, 4, values, q, spare);
}
#endif

/* The commonest number of actions is spelt out, so that loops over them are unrolled. */
static ppr_status fastest_decide(const ppr_planner *self, double *values, double *q,
                                 double *spare) {
#ifdef __x86_64__
    if (self->mdp.actions == 4 && !self->plain && __builtin_cpu_supports("avx2")) {
        return wide_decide(self, values, q, spare);
    }
#endif
    return decide(self, self->mdp.actions, values, q, spare);
}

ppr_status ppr_planner_finish(ppr_planner *self, double *values, double *q, uint32_t *policy) {
    const ppr_mdp *mdp = &self->mdp;
    double *spare = NEW(self->pool, double, mdp->actions);
    TRY(ppr_pool_check(self->pool));
    self->settled = q == nullptr ? self->settled : nullptr;
    TRY(fastest_decide(self, values, q, spare));
    if (self->endings != nullptr) {
        break_ties_towards_ends(self);
    }
    if (policy != nullptr) {
        memcpy(policy, self->policy, mdp->states * sizeof *policy);
    }
    return PPR_OK;
}

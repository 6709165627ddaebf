/* Policy iteration (Howard 1960). Improvement is a Gauss-Seidel sweep, and evaluation is rough
 * while the policy is still changing. */
#include "mdp/plan/planner.h"

#include <string.h>

/* The sweeps that an evaluation may take at first. It grows as evaluations fall short. */
constexpr uint64_t FIRST_BUDGET = 64;

typedef struct improvement {
    double change;  /* The most that a value moved. */
    double gain;    /* The most that a state gained by a new action. */
    double largest; /* The greatest size of a value. */
    double total;   /* The sum of the values. */
} improvement;

typedef struct choice {
    uint32_t action;
    double best;
    double second;
} choice;

/* By masks, as which action wins is hard to predict. */
static inline void consider(choice *found, uint32_t action, double q) {
    found->action ^= (found->action ^ action) & -(uint32_t)(q > found->best);
    found->second = ppr_larger(q < found->best ? q : found->best, found->second);
    found->best = ppr_larger(q, found->best);
}

/* It leaves the available actions' values in `q`. */
[[gnu::always_inline]] static inline choice choose(const ppr_planner *self, uint32_t state,
                                                   double *restrict q) {
    const ppr_mdp *mdp = &self->mdp;
    const bool rests = self->endings != nullptr && self->endings->rest[state] != PPR_NONE;
    choice found = {PPR_NONE, rests ? 0 : -INFINITY, -INFINITY};
    size_t pair = (size_t)state * mdp->actions;
    for (uint32_t action = 0; action < mdp->actions; action++, pair++) {
        if (ppr_mdp_repeats(mdp, pair)) {
            q[action] = q[action - mdp->twin[pair]];
        } else if (mdp->first[pair] < mdp->first[pair + 1]) {
            q[action] = ppr_mdp_backup(mdp, pair, self->values);
            consider(&found, action, q[action]);
        }
    }
    return found;
}

/* Whether a value is surely above what the state's other actions can have reached. */
static inline bool leads(const ppr_planner *self, double value, double rival, double before) {
    return (self->endings == nullptr) &
           (value - (self->tolerance + 0x1p-40 * (before + fabs(value))) > rival + before);
}

/* An action gives way only to one that is better beyond rounding, so that ties cannot cycle. A
 * state's other actions are passed over while no value has risen enough for them to catch up. */
static improvement improve(ppr_planner *shared, double *gains, double *rivals, double *restrict q) {
    const ppr_planner copy = *shared; /* Which no store can change, so it stays in registers. */
    const ppr_planner *self = &copy;
    const ppr_mdp *mdp = &self->mdp;
    improvement made = {};
    const double before = mdp->discount * self->risen;
    double rise = 0;
    for (uint32_t i = 0; i < mdp->states; i++) {
        if (mdp->states > PPR_NEAR_STATES && i + PPR_AHEAD < mdp->states) {
            ppr_fetch_values(self, self->order[i + PPR_AHEAD]);
        }
        const uint32_t state = self->order[i];
        const uint32_t action = self->policy[state];
        if (ppr_mdp_ends(mdp, state)) {
            continue;
        }
        /* The old value is a good guess at whether the one backup will do. */
        double value = self->values[state];
        bool settled = action != PPR_NONE && leads(self, value, rivals[state] + rise, before);
        if (settled) {
            value = ppr_mdp_backup(mdp, (size_t)state * mdp->actions + action, self->values);
            settled = leads(self, value, rivals[state] + rise, before);
        }
        if (!settled) {
            const choice found = choose(self, state, q);
            const double own = action != PPR_NONE         ? q[action]
                               : self->endings != nullptr ? 0
                                                          : -INFINITY;
            const double gain = found.best - own;
            if (gains != nullptr) {
                gains[state] = gain;
            }
            const bool better = gain > PPR_ROUNDING * fabs(found.best);
            self->policy[state] = action ^ ((action ^ found.action) & -(uint32_t)better);
            made.gain = ppr_larger(gain, made.gain);
            rivals[state] = found.second - before;
            value = found.best;
            settled = leads(self, value, rivals[state] + rise, before);
        }
        self->settled[state] = settled;
        rise = ppr_larger(rise, value - self->values[state]);
        made.change = ppr_larger(made.change, fabs(value - self->values[state]));
        made.largest = ppr_larger(made.largest, fabs(value));
        made.total += value;
        self->values[state] = value;
    }
    shared->risen += rise;
    return made;
}

/* Where the order says nothing of distances, a first sweep would find little more than each
 * state's best reward. This takes those, and returns the largest in size. */
static double start_greedily(ppr_planner *self, double *rivals) {
    const ppr_mdp *mdp = &self->mdp;
    double largest = 0;
    for (uint32_t state = 0; state < mdp->states; state++) {
        choice found = {PPR_NONE, -INFINITY, -INFINITY};
        for (uint32_t action = 0; action < mdp->actions; action++) {
            if (ppr_mdp_allows(mdp, state, action)) {
                consider(&found, action, mdp->reward[(size_t)state * mdp->actions + action]);
            }
        }
        self->policy[state] = found.action;
        rivals[state] = INFINITY;
        largest = ppr_larger(largest, found.action != PPR_NONE ? fabs(found.best) : 0);
    }
    return largest;
}

/* At discount 1, takes back new actions until the policy surely ends, as the `old` one did. If the
 * values were no more than the old policy earns, a loop closed by clear gains earns without bound.
 */
static ppr_status undo_loops(ppr_planner *self, const uint32_t *old, const double *gains,
                             double doubt) {
    while (!ppr_endings_check(self)) {
        uint32_t culprit = PPR_NONE;
        bool undone = false;
        for (uint32_t state = 0; state < self->mdp.states; state++) {
            if (self->endings->depth[state] != PPR_NONE || self->policy[state] == old[state]) {
                continue;
            }
            if (gains[state] <= doubt) {
                self->policy[state] = old[state];
                undone = true;
            } else if (culprit == PPR_NONE) {
                culprit = state;
            }
        }
        if (!undone) {
            return ppr_planner_refuse(
                self, culprit, "is not finite at discount 1: rewards can be earned for ever");
        }
    }
    return PPR_OK;
}

/* More sweeps than an evaluation needs, unless the way out is too unlikely to tell from none. */
static uint64_t ample_budget(const ppr_planner *self) {
    if (self->endings == nullptr) {
        return 1U << 20;
    }
    uint32_t depth = 0;
    for (uint32_t state = 0; state < self->mdp.states; state++) {
        depth = self->endings->depth[state] > depth ? self->endings->depth[state] : depth;
    }
    return 1024 + 32ULL * depth;
}

static ppr_status give_up(const ppr_planner *self) {
    uint32_t extreme = 0;
    for (uint32_t state = 0; state < self->mdp.states; state++) {
        extreme = fabs(self->values[state]) > fabs(self->values[extreme]) ? state : extreme;
    }
    return ppr_planner_refuse(self, extreme,
                              "cannot be found: episodes all but never end, so lower the discount");
}

ppr_status ppr_policy_iteration(ppr_planner *self) {
    const ppr_mdp *mdp = &self->mdp;
    const size_t policy_bytes = mdp->states * sizeof *self->policy;
    ppr_chain *chain = nullptr;
    TRY(ppr_chain_new(self, &chain));
    uint32_t *old = NEW(self->pool, uint32_t, mdp->states);
    double *gains = self->endings != nullptr ? NEW(self->pool, double, mdp->states) : nullptr;
    /* The second best Q-value when last seen, less the rise in values until then. */
    double *rivals = NEW(self->pool, double, mdp->states);
    double *q = NEW(self->pool, double, mdp->actions);
    self->settled = NEW(self->pool, uint8_t, mdp->states);
    TRY(ppr_pool_check(self->pool));
    const double enough = ppr_small_change(self);
    double goal = self->endings != nullptr ? 0 : INFINITY;
    if (self->endings == nullptr && self->layout.stencils == nullptr && self->depth == 0) {
        goal = start_greedily(self, rivals) / 8;
    }
    double best_total = -INFINITY; /* Once there have been exact values. */
    double last_change = 0;
    uint64_t budget = FIRST_BUDGET;
    /* At discount 1, proof of an endless gain rests on exact values, so the first try is long. */
    for (uint64_t allowed = ample_budget(self);; allowed = budget) {
        bool reached = true;
        if (goal < INFINITY) {
            TRY(ppr_chain_solve(chain, goal, allowed, &reached));
        }
        const bool exact = reached && goal <= enough / 2;
        memcpy(old, self->policy, policy_bytes);
        const improvement made = improve(self, gains, rivals, q);
        TRY(ppr_planner_tick(self, mdp->first[(size_t)mdp->states * mdp->actions]));
        const double doubt = made.largest * 0x1p-36;
        if (gains != nullptr) {
            TRY(undo_loops(self, old, gains, exact || isfinite(best_total) ? doubt : INFINITY));
        }
        const bool stable = memcmp(old, self->policy, policy_bytes) == 0;
        /* Exact values only rise, so if they did not, the last changes came of rounding. */
        const bool stalled = made.total <= best_total && made.gain <= doubt;
        if (!isfinite(made.total) || (enough > 0 && made.change <= enough) ||
            (exact && (stable || stalled))) {
            return PPR_OK;
        }
        if (!reached) {
            const bool steady = fabs(made.change - last_change) <= 1e-6 * made.change;
            if (budget >= ample_budget(self) * (steady ? 1 : 16)) {
                return give_up(self);
            }
            budget += stable || budget >= 1024 ? budget : budget / 8;
        }
        last_change = made.change;
        best_total = exact ? ppr_larger(made.total, best_total) : best_total;
        goal = ppr_larger(fmin(goal / 2, fmin(made.change, made.gain) / 32), enough / 2);
    }
}

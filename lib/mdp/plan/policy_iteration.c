/* Policy iteration (Howard 1960). Improvement is a Gauss-Seidel sweep, and evaluation is rough
 * while the policy is still changing. */
#include "mdp/plan/planner.h"

#include <string.h>

/* Evaluation starts with few sweeps, as a first policy may take all but for ever to end. */
constexpr uint32_t FIRST_BUDGET = 64;
constexpr uint32_t LAST_BUDGET = 1U << 24;

typedef struct improvement {
    double change;  /* The most that a value moved. */
    double gain;    /* The most that a state gained by a new action. */
    double largest; /* The greatest size of a value. */
    double total;   /* The mean value. */
} improvement;

/* An action gives way only to one that is better beyond rounding, so that ties cannot cycle. */
static improvement improve(ppr_planner *self, double *gains) {
    const ppr_mdp *mdp = &self->mdp;
    improvement made = {};
    for (uint32_t i = 0; i < mdp->states; i++) {
        const uint32_t state = self->order[i];
        const bool rests = self->endings != nullptr && self->endings->rest[state] != PPR_NONE;
        if (ppr_mdp_ends(mdp, state)) {
            continue;
        }
        double best = rests ? 0 : -INFINITY;
        double held = best;
        uint32_t choice = PPR_NONE;
        for (uint32_t action = 0, pair = state * mdp->actions; action < mdp->actions;
             action++, pair++) {
            if (mdp->first[pair] < mdp->first[pair + 1]) {
                const double q = ppr_mdp_backup(mdp, pair, self->values);
                held = action == self->policy[state] ? q : held;
                choice = q > best ? action : choice;
                best = ppr_larger(q, best);
            }
        }
        gains[state] = best - held;
        if (gains[state] > PPR_ROUNDING * fabs(best)) {
            self->policy[state] = choice;
            made.gain = ppr_larger(gains[state], made.gain);
        }
        made.change = ppr_larger(fabs(best - self->values[state]), made.change);
        made.largest = ppr_larger(fabs(best), made.largest);
        made.total += best / mdp->states;
        self->values[state] = best;
    }
    return made;
}

/* At discount 1, takes back new actions until the policy surely ends, as the `old` one did. If
 * the old values were exact, a loop that is closed by clear gains earns without bound. */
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

ppr_status ppr_policy_iteration(ppr_planner *self) {
    const ppr_mdp *mdp = &self->mdp;
    const size_t policy_bytes = mdp->states * sizeof *self->policy;
    ppr_chain *chain = nullptr;
    TRY(ppr_chain_new(self, &chain));
    uint32_t *old = NEW(self->pool, uint32_t, mdp->states);
    double *gains = NEW(self->pool, double, mdp->states);
    TRY(ppr_pool_check(self->pool));
    /* After a sweep that moves no value by more than this, none is off by the tolerance. */
    const double enough = self->tolerance * (1 - mdp->discount) / 4;
    double goal = self->endings != nullptr ? 0 : INFINITY;
    double best_total = -INFINITY;
    for (uint32_t budget = FIRST_BUDGET; budget <= LAST_BUDGET;) {
        bool reached = true;
        if (goal < INFINITY) {
            TRY(ppr_chain_solve(chain, goal, budget, &reached));
        }
        memcpy(old, self->policy, policy_bytes);
        const improvement made = improve(self, gains);
        TRY(ppr_planner_tick(self, mdp->first[(size_t)mdp->states * mdp->actions]));
        if (self->endings != nullptr) {
            TRY(undo_loops(self, old, gains, reached ? made.largest * 0x1p-36 : INFINITY));
        }
        const bool stable = memcmp(old, self->policy, policy_bytes) == 0;
        const bool exact = reached && goal <= enough / 2;
        /* Exact values only rise, so if they did not, the last changes came of rounding. */
        const bool stalled = made.total <= best_total && made.gain <= made.largest * 0x1p-36;
        if (!isfinite(made.largest) || (enough > 0 && made.change <= enough) ||
            (exact && (stable || stalled))) {
            return PPR_OK;
        }
        best_total = exact ? ppr_larger(made.total, best_total) : best_total;
        budget = reached ? budget : stable ? 2 * budget : budget + budget / 8;
        goal = fmin(goal / 2, fmin(made.change, made.gain) / 32);
        goal = ppr_larger(goal, enough / 2);
    }
    return FAIL(self->pool->ctx, PPR_ERROR_LIMIT,
                "episodes last too long for their values to be found; lower the discount");
}

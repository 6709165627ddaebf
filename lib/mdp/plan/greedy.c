/* From values to Q-values and a policy, with ties broken the same way every time. */
#include "mdp/plan/planner.h"

#include <string.h>

/* A tie may be taken at every step, so it gets one step's share of the tolerance. */
static double share_of_step(const ppr_planner *self) {
    const double share = 1 - self->mdp.discount;
    if (self->steps > 0) {
        return ppr_larger(share, 1 / (double)self->steps);
    }
    return share > 0 ? share : 0x1p-16;
}

/* Whether an action ties with the best. The margin shrinks with the values, so that tiny ones
 * still point the way, and never falls below their rounding. */
static inline bool ties(const double *q, const double *reward, uint32_t action, uint32_t best,
                        double tolerance, double share) {
    const double size = ppr_larger(ppr_larger(fabs(q[action]), fabs(reward[action])),
                                   ppr_larger(fabs(q[best]), fabs(reward[best])));
    const double margin = share * (size / 256 < tolerance / 2 ? size / 256 : tolerance / 2);
    return isfinite(size) && q[best] - q[action] <= margin + 4 * PPR_ROUNDING * size;
}

/* Fills in a state's Q-values, and returns its best action, if it has any. */
static inline uint32_t back_up(const ppr_planner *self, uint32_t state, double *q) {
    const ppr_mdp *mdp = &self->mdp;
    uint32_t choice = PPR_NONE;
    for (uint32_t action = 0; action < mdp->actions; action++) {
        q[action] = NAN;
        if (ppr_mdp_allows(mdp, state, action)) {
            q[action] = ppr_mdp_backup(mdp, (size_t)state * mdp->actions + action, self->values);
            choice = choice == PPR_NONE || q[action] > q[choice] ? action : choice;
        }
    }
    return choice;
}

ppr_status ppr_planner_finish(ppr_planner *self, double *values, double *q, uint32_t *policy) {
    const ppr_mdp *mdp = &self->mdp;
    ppr_endings *endings = self->endings;
    double *spare = NEW(self->pool, double, mdp->actions);
    TRY(ppr_pool_check(self->pool));
    const double share = share_of_step(self);
    for (uint32_t state = 0; state < mdp->states; state++) {
        const size_t pair = (size_t)state * mdp->actions;
        double *own = q != nullptr ? q + pair : spare;
        const uint32_t best = back_up(self, state, own);
        const double value = best != PPR_NONE ? own[best] : 0;
        if (!isfinite(value)) {
            return ppr_planner_refuse(self, state, "is too large for a double");
        }
        if (values != nullptr) {
            values[state] = value;
        }
        if (endings == nullptr) {
            uint32_t action = best != PPR_NONE ? 0 : best;
            while (action < best &&
                   !ties(own, mdp->reward + pair, action, best, self->tolerance, share)) {
                action++;
            }
            self->policy[state] = action;
            continue;
        }
        for (uint32_t action = 0; action < mdp->actions; action++) {
            endings->usable[pair + action] =
                action == self->policy[state] ||
                (ppr_mdp_allows(mdp, state, action) &&
                 ties(own, mdp->reward + pair, action, best, self->tolerance, share));
        }
    }
    if (endings != nullptr) {
        /* At discount 1, putting off the reward for ever ties with collecting it. */
        ppr_endings_steer(self);
        for (uint32_t state = 0; state < mdp->states; state++) {
            if (self->policy[state] == PPR_NONE) {
                self->policy[state] = endings->rest[state];
            }
        }
    }
    if (policy != nullptr) {
        memcpy(policy, self->policy, mdp->states * sizeof *policy);
    }
    return PPR_OK;
}

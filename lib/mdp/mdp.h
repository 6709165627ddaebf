/* A model as planners read it: sparse rows, and the mean reward of each pair. It owns nothing, so
 * a method can point one at arrays of its own and change them between plans. */
#pragma once

#include "mdp/domain.h"

typedef struct ppr_mdp {
    uint32_t states;
    uint32_t actions;
    double discount;
    /* As in ppr_table. An action with no rows is unavailable. */
    const uint32_t *first;
    const uint32_t *next;
    const double *probability;
    const double *reward;    /* For each pair. */
    const uint8_t *terminal; /* States worth 0 whatever their rows; may be null. */
} ppr_mdp;

/* Views a domain whose dynamics are a table. The mean rewards are taken from `pool`. */
[[nodiscard]] ppr_status ppr_mdp_view(ppr_pool *pool, const ppr_domain *domain, ppr_mdp *mdp);

static inline bool ppr_mdp_allows(const ppr_mdp *mdp, uint32_t state, uint32_t action) {
    const size_t pair = (size_t)state * mdp->actions + action;
    return mdp->first[pair] < mdp->first[pair + 1] && !(mdp->terminal && mdp->terminal[state]);
}

/* One pair's Bellman backup. `values` has an item for each state, and then a 0 for PPR_END. */
static inline double ppr_mdp_backup(const ppr_mdp *mdp, size_t pair, const double *values) {
    double ahead = 0;
    for (uint32_t row = mdp->first[pair]; row < mdp->first[pair + 1]; row++) {
        ahead += mdp->probability[row] * values[mdp->next[row]];
    }
    return mdp->reward[pair] + mdp->discount * ahead;
}

/* A state's best backup, or 0 if it allows no action. */
static inline double ppr_mdp_best(const ppr_mdp *mdp, uint32_t state, const double *values) {
    double best = 0;
    bool found = false;
    for (uint32_t action = 0; action < mdp->actions; action++) {
        if (ppr_mdp_allows(mdp, state, action)) {
            const double q = ppr_mdp_backup(mdp, (size_t)state * mdp->actions + action, values);
            best = !found || q > best ? q : best;
            found = true;
        }
    }
    return best;
}

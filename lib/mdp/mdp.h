/* A model as planners read it: sparse rows, and the mean reward of each pair. It owns nothing, so
 * a method can point one at arrays of its own and change them between plans. */
#pragma once

#include "mdp/domain.h"

#include <math.h>

typedef struct ppr_mdp {
    uint32_t states;
    uint32_t actions;
    double discount;
    /* As in ppr_table: the chances of a pair sum to 1. An action with no rows is unavailable. */
    const uint32_t *first;
    const uint32_t *next;
    const double *probability;
    const double *reward;    /* For each pair. */
    const uint8_t *terminal; /* States worth 0 whatever their rows; may be null. */
    const uint32_t *twin;    /* As in ppr_table. */
} ppr_mdp;

/* Views a domain whose dynamics are a table. The mean rewards are taken from `pool`. */
[[nodiscard]] ppr_status ppr_mdp_view(ppr_pool *pool, const ppr_domain *domain, ppr_mdp *mdp);

static inline bool ppr_mdp_allows(const ppr_mdp *mdp, uint32_t state, uint32_t action) {
    const size_t pair = (size_t)state * mdp->actions + action;
    return mdp->first[pair] < mdp->first[pair + 1] && !(mdp->terminal && mdp->terminal[state]);
}

/* Whether an earlier action has the same rows and reward, so that this one can be passed over. */
static inline bool ppr_mdp_repeats(const ppr_mdp *mdp, size_t pair) {
    return mdp->twin != nullptr && mdp->twin[pair] > 0 &&
           mdp->reward[pair] == mdp->reward[pair - mdp->twin[pair]];
}

/* Whether a state allows no action at all. */
static inline bool ppr_mdp_ends(const ppr_mdp *mdp, uint32_t state) {
    const size_t pair = (size_t)state * mdp->actions;
    return mdp->first[pair] == mdp->first[pair + mdp->actions] ||
           (mdp->terminal && mdp->terminal[state]);
}

/* A sum, or 0 if it is only what rounding left of terms whose sizes add up to `size`. At discount
 * 1, a fair bet must be worth exactly nothing. */
static inline double ppr_unless_cancelled(double sum, double size) {
    return fabs(sum) < 0x1p-50 * size ? 0 : sum;
}

/* Vectorising a sum whose order is fixed only adds to what its short loop costs to set up. */
#ifdef __clang__
#define NO_VECTORS _Pragma("clang loop vectorize(disable)")
#else
#define NO_VECTORS _Pragma("GCC novector")
#endif

/* The sum of weight[row] * values[index[row]] over a range of rows. Rows are added four at a time,
 * which the processor can overlap. */
[[gnu::always_inline]] static inline double ppr_weighted_sum(const double *weight,
                                                             const uint32_t *index, size_t row,
                                                             size_t end, const double *values) {
    double sum = 0;
    NO_VECTORS for (; row + 4 <= end; row += 4) {
        sum +=
            (weight[row] * values[index[row]] + weight[row + 1] * values[index[row + 1]]) +
            (weight[row + 2] * values[index[row + 2]] + weight[row + 3] * values[index[row + 3]]);
    }
    NO_VECTORS for (; row < end; row++) {
        sum += weight[row] * values[index[row]];
    }
    return sum;
}

/* One pair's Bellman backup. `values` has an item for each state, and then a 0 for PPR_END. */
[[gnu::always_inline]] static inline double ppr_mdp_backup(const ppr_mdp *mdp, size_t pair,
                                                           const double *values) {
    const double ahead = ppr_weighted_sum(mdp->probability, mdp->next, mdp->first[pair],
                                          mdp->first[pair + 1], values);
    return mdp->reward[pair] + mdp->discount * ahead;
}

/* A state's best backup, or 0 if it allows no action. */
static inline double ppr_mdp_best(const ppr_mdp *mdp, uint32_t state, const double *values) {
    double best = 0;
    bool found = false;
    for (uint32_t action = 0; action < mdp->actions; action++) {
        const size_t pair = (size_t)state * mdp->actions + action;
        if (ppr_mdp_allows(mdp, state, action) && !ppr_mdp_repeats(mdp, pair)) {
            const double q = ppr_mdp_backup(mdp, pair, values);
            best = !found || q > best ? q : best;
            found = true;
        }
    }
    return best;
}

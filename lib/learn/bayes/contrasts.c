/* How far the sources set each action apart from its state's others. A task unlike them may keep
 * much, little or none of that, which one number says for all its states. */
#include "learn/bayes/layout.h"
#include "learn/bayes/matrix.h"
#include "mdp/domain.h"

#include <math.h>

static void set_contrast(const ppr_prior *prior, size_t cell, double usual) {
    const size_t j = prior->cell_coordinate[cell];
    if (j != PPR_NONE) {
        prior->loadings[(j + 1) * ppr_prior_rank(prior) - 1] = prior->coordinate[j].mean - usual;
    }
}

static void contrast_amounts(const ppr_prior *prior, size_t first, size_t end) {
    double sum = 0;
    double known = 0;
    for (size_t pair = first; pair < end; pair++) {
        sum += isnan(prior->cell_mean[pair]) ? 0 : prior->cell_mean[pair];
        known += !isnan(prior->cell_mean[pair]);
    }
    for (size_t pair = first; pair < end; pair++) {
        set_contrast(prior, pair, sum / ppr_at_least(known, 1));
    }
}

/* `sums` has a zero for each successor, before and after. */
static void contrast_moves(const ppr_prior *prior, const ppr_layout *layout, size_t first,
                           size_t end, double (*sums)[2]) {
    for (uint32_t row = layout->first[first]; row < layout->first[end]; row++) {
        sums[layout->next[row]][0] += prior->cell_mean[layout->first_move + row];
        sums[layout->next[row]][1]++;
    }
    for (uint32_t row = layout->first[first]; row < layout->first[end]; row++) {
        const double *sum = sums[layout->next[row]];
        set_contrast(prior, layout->first_move + row, sum[0] / sum[1]);
    }
    for (uint32_t row = layout->first[first]; row < layout->first[end]; row++) {
        sums[layout->next[row]][0] = sums[layout->next[row]][1] = 0;
    }
}

ppr_status ppr_fit_contrasts(const ppr_fit *fit, const ppr_layout *layout) {
    const size_t actions = fit->agent->actions;
    double (*sums)[2] = (double (*)[2])NEW(fit->pool, double, 2 * (fit->agent->states + 1ULL));
    TRY(ppr_pool_check(fit->pool));
    for (size_t first = 0; first < ppr_domain_pairs(fit->agent->domain); first += actions) {
        contrast_amounts(&fit->prior, first, first + actions);
        contrast_moves(&fit->prior, layout, first, first + actions, sums);
    }
    return PPR_OK;
}

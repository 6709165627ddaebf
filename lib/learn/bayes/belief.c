/* Updating each account by the evidence, and reading estimates from them all. */
#include "learn/bayes/belief.h"

#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

/* What is added to a coordinate's own variance, as a multiple of that between sources. */
static const double widths[PPR_WIDTHS] = {0, 0.5, 3};

/* An account or a centre with less of the weight than this is left out of estimates. */
constexpr double NEGLIGIBLE = 1e-3;

void ppr_posterior_clear(ppr_posterior *belief) {
    const size_t rank = ppr_prior_rank(belief->prior);
    for (ppr_evidence *e = belief->evidence; e < belief->evidence + PPR_WIDTHS; e++) {
        e->constant = 0;
        memset(e->pull, 0, rank * sizeof *e->pull);
        memset(e->precision, 0, rank * rank * sizeof *e->precision);
    }
}

void ppr_blend_coordinate(ppr_blend *blend, const ppr_prior *prior, size_t j, double weight) {
    const size_t rank = ppr_prior_rank(prior);
    blend->mean += weight * prior->coordinate[j].mean;
    blend->variance += weight * weight * prior->coordinate[j].variance;
    blend->own += weight * weight * prior->coordinate[j].own;
    ppr_add_scaled(blend->loadings, weight, &prior->loadings[j * rank], rank);
}

void ppr_blend_cell(ppr_blend *blend, const ppr_prior *prior, size_t cell, double weight) {
    if (prior->cell_coordinate[cell] != PPR_NONE) {
        ppr_blend_coordinate(blend, prior, prior->cell_coordinate[cell], weight);
    } else {
        blend->mean += weight * prior->cell_mean[cell];
    }
}

void ppr_posterior_observe(ppr_posterior *belief, const ppr_blend *blend, double value,
                           double error) {
    const size_t rank = ppr_prior_rank(belief->prior);
    const double residual = value - blend->mean;
    if (!(blend->variance > 0)) {
        return;
    }
    /* Something that no account foresaw must not drag all the other coordinates with it. */
    error = ppr_at_least(error, residual * residual / 25 - 4 * blend->variance);
    for (size_t w = 0; w < PPR_WIDTHS; w++) {
        ppr_evidence *e = &belief->evidence[w];
        const double weight = 1 / (blend->own + widths[w] * blend->variance + error);
        e->constant += (log(weight) - weight * residual * residual) / 2;
        ppr_add_scaled(e->pull, weight * residual, blend->loadings, rank);
        for (size_t r = 0; r < rank; r++) {
            ppr_add_scaled(&e->precision[r * rank], weight * blend->loadings[r], blend->loadings,
                           r + 1);
        }
    }
}

/* Multiplies a vector in place by Dᵀ, and by D, where D Dᵀ is the account's prior covariance. */
static void to_standard(const ppr_account *account, size_t rank, double *vector) {
    for (size_t r = 0; r < rank; r++) {
        vector[r] =
            ppr_dot(&account->root[r * rank + r], &vector[r], account->diagonal ? 1 : rank - r);
    }
}

static void from_standard(const ppr_account *account, size_t rank, double *vector) {
    for (size_t r = rank; r-- > 0;) {
        const double *column = &account->root[r * rank + r];
        ppr_add_scaled(&vector[r + 1], vector[r], column + 1, account->diagonal ? 0 : rank - r - 1);
        vector[r] *= *column;
    }
}

static void transpose(double *matrix, size_t rank) {
    for (size_t r = 0; r < rank; r++) {
        for (size_t other = 0; other < r; other++) {
            const double kept = matrix[r * rank + other];
            matrix[r * rank + other] = matrix[other * rank + r];
            matrix[other * rank + r] = kept;
        }
    }
}

/* Sets the account's covariance to that about any one centre: D (L Lᵀ)⁻¹ Dᵀ. */
static void invert(const double *factor, size_t rank, ppr_account *account) {
    for (size_t r = 0; r < rank; r++) {
        double *row = memset(&account->covariance[r * rank], 0, rank * sizeof *row);
        row[r] = 1;
        to_standard(account, rank, row);
        ppr_solve_lower(factor, rank, row);
        ppr_solve_upper(factor, rank, row);
        from_standard(account, rank, row);
    }
}

/* Replaces the account's mixture by one Gaussian of the same mean and covariance. `means` has each
 * centre's step, half solved. */
static void collapse(const ppr_posterior *belief, ppr_account *account, const double *weights) {
    const size_t rank = ppr_prior_rank(belief->prior);
    invert(belief->factor, rank, account);
    memset(account->mean, 0, rank * sizeof *account->mean);
    for (size_t at = 0; at < account->count; at++) {
        double *mean = &belief->means[at * rank];
        if (weights[at] > 0) {
            ppr_solve_upper(belief->factor, rank, mean);
            from_standard(account, rank, mean);
            ppr_add_scaled(mean, 1, &account->centres[at * rank], rank);
            ppr_add_scaled(account->mean, weights[at], mean, rank);
        }
    }
    for (size_t at = 0; at < account->count; at++) {
        double *gap = &belief->means[at * rank];
        ppr_add_scaled(gap, -1, account->mean, rank);
        for (size_t r = 0; weights[at] > 0 && r < rank; r++) {
            ppr_add_scaled(&account->covariance[r * rank], weights[at] * gap[r], gap, r + 1);
        }
    }
}

/* Turns logarithms into weights that sum to 1, less those below `least` of the greatest, and
 * returns the logarithm of their sum. */
static double normalise(double *weights, size_t count, double least) {
    double top = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        top = ppr_at_least(weights[i], top);
    }
    double total = 0;
    least = log(least);
    for (size_t i = 0; i < count; i++) {
        weights[i] = weights[i] - top > least ? exp(weights[i] - top) : 0;
        total += weights[i];
    }
    for (size_t i = 0; total > 0 && i < count; i++) {
        weights[i] /= total;
    }
    return top + log(total);
}

/* Returns the log of the account's prior chance times its likelihood. It is not collapsed if that
 * is negligible beside `best`. */
static double update(const ppr_posterior *belief, ppr_account *account, const ppr_evidence *e,
                     double best) {
    const size_t rank = ppr_prior_rank(belief->prior);
    memcpy(belief->factor, e->precision, rank * rank * sizeof *e->precision);
    for (size_t r = 0; r < rank; r++) {
        to_standard(account, rank, &belief->factor[r * rank]);
    }
    transpose(belief->factor, rank);
    for (size_t r = 0; r < rank; r++) {
        to_standard(account, rank, &belief->factor[r * rank]);
        belief->factor[r * rank + r] += 1;
    }
    const double constant = e->constant - ppr_cholesky(belief->factor, rank);
    double weights[PPR_MOST_DONORS];
    for (size_t at = 0; at < account->count; at++) {
        const double *centre = &account->centres[at * rank];
        double *step = memcpy(&belief->means[at * rank], e->pull, rank * sizeof *step);
        for (size_t r = 0; r < rank; r++) {
            if (centre[r] != 0) {
                ppr_add_scaled(step, -centre[r], &e->precision[r * rank], rank);
            }
        }
        const double at_centre = ppr_dot(e->pull, centre, rank) + ppr_dot(step, centre, rank);
        to_standard(account, rank, step);
        ppr_solve_lower(belief->factor, rank, step);
        weights[at] = account->log_chance[at] + (at_centre + ppr_dot(step, step, rank)) / 2;
    }
    const double score = constant + normalise(weights, account->count, NEGLIGIBLE);
    if (score - best > log(NEGLIGIBLE)) {
        collapse(belief, account, weights);
    }
    return score;
}

/* Pools the accounts of one width into one Gaussian, so that an estimate costs little. */
static void merge(ppr_posterior *belief, const double *weights, size_t width) {
    const size_t rank = ppr_prior_rank(belief->prior);
    ppr_gaussian *all = &belief->merged[width];
    all->weight = 0;
    memset(all->mean, 0, rank * sizeof *all->mean);
    memset(all->covariance, 0, rank * rank * sizeof *all->covariance);
    for (size_t a = 0; a < PPR_ACCOUNTS; a++) {
        all->weight += belief->accounts[a].width == width ? weights[a] : 0;
    }
    for (size_t a = 0; a < PPR_ACCOUNTS; a++) {
        if (belief->accounts[a].width == width && weights[a] > 0) {
            ppr_add_scaled(all->mean, weights[a] / all->weight, belief->accounts[a].mean, rank);
        }
    }
    for (size_t a = 0; a < PPR_ACCOUNTS; a++) {
        const ppr_account *account = &belief->accounts[a];
        if (belief->accounts[a].width == width && weights[a] > 0) {
            const double share = weights[a] / all->weight;
            ppr_add_scaled(account->mean, -1, all->mean, rank);
            ppr_add_scaled(all->covariance, share, account->covariance, rank * rank);
            for (size_t r = 0; r < rank; r++) {
                ppr_add_scaled(&all->covariance[r * rank], share * account->mean[r], account->mean,
                               r + 1);
            }
        }
    }
}

void ppr_posterior_weigh(ppr_posterior *belief) {
    const size_t rank = ppr_prior_rank(belief->prior);
    for (ppr_evidence *e = belief->evidence; e < belief->evidence + PPR_WIDTHS; e++) {
        for (size_t r = 0; r < rank; r++) {
            for (size_t other = 0; other < r; other++) {
                e->precision[other * rank + r] = e->precision[r * rank + other];
            }
        }
    }
    double weights[PPR_ACCOUNTS];
    double best = -INFINITY;
    for (size_t a = 0; a < PPR_ACCOUNTS; a++) {
        ppr_account *account = &belief->accounts[a];
        const ppr_evidence *evidence = &belief->evidence[belief->accounts[a].width];
        weights[a] = account->count > 0 ? update(belief, account, evidence, best) : -INFINITY;
        best = ppr_at_least(weights[a], best);
    }
    normalise(weights, PPR_ACCOUNTS, NEGLIGIBLE);
    *belief->trust = (ppr_trust){};
    for (size_t a = 0; a < PPR_ACCOUNTS; a++) {
        belief->trust->features += belief->accounts[a].trusts_features ? weights[a] : 0;
        belief->trust->sources += belief->accounts[a].trusts_sources ? weights[a] : 0;
    }
    for (size_t width = 0; width < PPR_WIDTHS; width++) {
        merge(belief, weights, width);
    }
}

double ppr_optimism(double variance, double noise, double future) {
    if (!(variance > 0)) {
        return 0;
    }
    return 0.25 * sqrt(variance * log(1 + future * variance / (variance + noise)));
}

ppr_estimate ppr_posterior_estimate(const ppr_posterior *belief, size_t j, double count,
                                    double mean, double noise, double future) {
    const size_t rank = ppr_prior_rank(belief->prior);
    const ppr_coordinate *c = &belief->prior->coordinate[j];
    const double *loadings = &belief->prior->loadings[j * rank];
    double estimate = 0;
    double squares = 0;
    double variance = 0;
    double covered = 0;
    for (size_t width = 0; width < PPR_WIDTHS; width++) {
        const ppr_gaussian *all = &belief->merged[width];
        if (all->weight == 0) {
            continue;
        }
        const double own = c->own + widths[width] * c->variance;
        const double gain = count > 0 ? own / (own + noise / count) : 0;
        const double shared = ppr_dot(loadings, all->mean, rank);
        const double shift = shared + gain * (mean - c->mean - shared);
        estimate += all->weight * shift;
        squares += all->weight * shift * shift;
        /* Variances take most of the time, and an unlikely width's hardly counts. */
        if (all->weight > 0.1) {
            double half = 0;
            for (size_t r = 0; r < rank; r++) {
                const double *row = &all->covariance[r * rank];
                half += loadings[r] * (ppr_dot(row, loadings, r) + row[r] * loadings[r] / 2);
            }
            variance += all->weight * (1 - gain) * (own + (1 - gain) * 2 * half);
            covered += all->weight;
        }
    }
    variance = variance / covered + (squares - estimate * estimate);
    return (ppr_estimate){c->mean + estimate, ppr_optimism(variance, noise, future)};
}

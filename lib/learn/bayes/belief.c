/* Updating each account by the evidence, and reading estimates from them all. */
#include "learn/bayes/belief.h"

#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

/* What is added to a coordinate's own variance, as a multiple of its wide one. */
static const double widths[PPR_WIDTHS] = {0, 1, 4};

/* An account that falls this far behind in log likelihood is dropped, unless it is wide. */
constexpr double HOPELESS = 20;

/* An account with less of the weight than this is left out of estimates. */
constexpr double NEGLIGIBLE = 1e-3;

void ppr_blend_coordinate(ppr_blend *blend, const ppr_prior *prior, size_t j, double weight) {
    const size_t rank = ppr_prior_rank(prior);
    blend->mean += weight * prior->coordinate[j].mean;
    blend->variance += weight * weight * prior->coordinate[j].variance;
    blend->wide += weight * weight * prior->coordinate[j].wide;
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

/* One step of a Kalman filter. */
static void update(ppr_account *account, size_t rank, const ppr_blend *blend, ppr_sample seen) {
    double along[PPR_MOST_RANK];
    for (size_t r = 0; r < rank; r++) {
        along[r] = ppr_dot(&account->covariance[r * rank], blend->loadings, rank);
    }
    const double mean = blend->mean + ppr_dot(blend->loadings, account->mean, rank);
    const double variance = ppr_at_least(ppr_dot(along, blend->loadings, rank), 0) + blend->own +
                            widths[account->width] * blend->wide;
    const ppr_lesson learned = ppr_learn_from(seen, mean, variance);
    account->score += learned.score;
    ppr_add_scaled(account->mean, learned.gain * (seen.mean - mean) / variance, along, rank);
    const double shrink = -learned.gain / variance;
    for (size_t r = 0; r < rank; r++) {
        ppr_add_scaled(&account->covariance[r * rank], shrink * along[r], along, rank);
    }
}

static double best_score(const ppr_inference *inference) {
    double best = -INFINITY;
    for (uint32_t a = 0; a < inference->count; a++) {
        best = ppr_at_least(inference->accounts[a].score, best);
    }
    return best;
}

void ppr_inference_observe(ppr_inference *inference, const ppr_blend *blend, ppr_sample seen) {
    if (!(blend->variance > 0)) {
        return;
    }
    /* Something that no account foresaw must not drag all the other coordinates with it. */
    const double excuse =
        seen.count * (ppr_square(seen.mean - blend->mean) / 25 - 4 * blend->variance);
    inference->observed++;
    inference->unforeseen += excuse > seen.noise;
    seen.noise = ppr_at_least(seen.noise, excuse);
    const double least = best_score(inference) - HOPELESS;
    uint32_t kept = 0;
    for (uint32_t a = 0; a < inference->count; a++) {
        ppr_account *account = &inference->accounts[a];
        if (account->score > least || account->width > 0) {
            update(account, ppr_prior_rank(inference->belief->prior), blend, seen);
            inference->accounts[kept++] = *account;
        }
    }
    inference->count = kept;
}

/* Pools the accounts of one width into one Gaussian, so that an estimate costs little. */
static void merge(ppr_inference *inference, const double *weights, size_t width) {
    const size_t rank = ppr_prior_rank(inference->belief->prior);
    ppr_gaussian *all = &inference->merged[width];
    for (size_t a = 0; a < inference->count; a++) {
        all->weight += inference->accounts[a].width == width ? weights[a] : 0;
    }
    for (size_t a = 0; a < inference->count; a++) {
        if (inference->accounts[a].width == width && weights[a] > 0) {
            ppr_add_scaled(all->mean, weights[a] / all->weight, inference->accounts[a].mean, rank);
        }
    }
    for (size_t a = 0; a < inference->count; a++) {
        const ppr_account *account = &inference->accounts[a];
        if (account->width == width && weights[a] > 0) {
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

void ppr_inference_weigh(ppr_inference *inference) {
    const double best = best_score(inference);
    double weights[PPR_MOST_ACCOUNTS];
    double total = 0;
    for (size_t a = 0; a < inference->count; a++) {
        const double weight = exp(inference->accounts[a].score - best);
        total += weights[a] = weight > NEGLIGIBLE ? weight : 0;
    }
    ppr_trust *trust = inference->belief->trust;
    *trust = (ppr_trust){};
    for (size_t a = 0; a < inference->count; a++) {
        weights[a] /= total;
        trust->features += inference->accounts[a].trusts_features ? weights[a] : 0;
        trust->sources += inference->accounts[a].width == 0 ? weights[a] : 0;
    }
    trust->sources *= 1 - inference->unforeseen / (inference->observed + 1);
    for (size_t width = 0; width < PPR_WIDTHS; width++) {
        merge(inference, weights, width);
    }
}

double ppr_optimism(double variance, double noise, double future) {
    if (!(variance > 0)) {
        return 0;
    }
    return 0.35 * sqrt(variance * log(1 + future * variance / (variance + noise)));
}

ppr_estimate ppr_inference_estimate(const ppr_inference *inference, size_t j, ppr_sample seen,
                                    double future) {
    const ppr_posterior *belief = inference->belief;
    const size_t rank = ppr_prior_rank(belief->prior);
    const ppr_coordinate *c = &belief->prior->coordinate[j];
    const double *loadings = &belief->prior->loadings[j * rank];
    double estimate = 0;
    double squares = 0;
    double variance = 0;
    double covered = 0;
    for (size_t width = 0; width < PPR_WIDTHS; width++) {
        const ppr_gaussian *all = &inference->merged[width];
        if (all->weight == 0) {
            continue;
        }
        const double own = c->own + widths[width] * c->wide;
        const double gain = seen.count > 0 ? own / (own + seen.noise / seen.count) : 0;
        const double shared = ppr_dot(loadings, all->mean, rank);
        const double shift = shared + gain * (seen.mean - c->mean - shared);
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
    return (ppr_estimate){c->mean + estimate, ppr_optimism(variance, seen.noise, future)};
}

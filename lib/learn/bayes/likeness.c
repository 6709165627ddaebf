/* Whether the factors' spread depends on the features, and whether tasks come in types. Both are
 * settled by how well each donor's factors are predicted from the other donors'. */
#include "learn/bayes/fit.h"
#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

typedef struct study {
    const ppr_prior *prior;
    double *distance; /* Between each two donors' features. */
    double *ratio;    /* For each two: the kernel's density over the Gaussian's. */
    double *near;     /* For each donor: its weight in predicting the one at hand. */
    double *local;    /* For each donor: the log of the local Gaussian's density over that. */
    double *root;
} study;

static const double sharpnesses[] = {0, 1, 4, 16};
constexpr size_t SHARPNESSES = sizeof sharpnesses / sizeof *sharpnesses;

/* The best of several tries gains about this much log likelihood by chance. */
constexpr double LUCK = 4;

static double find_near(const study *s, size_t donor, double sharpness) {
    const size_t donors = s->prior->donors;
    double total = 1e-300;
    for (size_t other = 0; other < donors; other++) {
        const double distance = ppr_at_most(sharpness * s->distance[donor * donors + other], 200);
        s->near[other] = other != donor ? exp(-distance) : 0;
        total += s->near[other];
    }
    return total;
}

static double try_local(const study *s, double locality, double steadying, double *gains) {
    const ppr_prior *prior = s->prior;
    const size_t count = prior->factors;
    double total = 0;
    for (size_t i = 0; i < prior->donors; i++) {
        double own[PPR_MOST_FACTORS];
        memcpy(own, &prior->donor_factors[i * count], count * sizeof *own);
        find_near(s, i, locality);
        gains[i] =
            ppr_dot(own, own, count) / 2 - ppr_prior_local_root(prior, s->near, steadying, s->root);
        ppr_solve_lower(s->root, count, own);
        gains[i] -= ppr_dot(own, own, count) / 2;
        total += gains[i];
    }
    return total;
}

static void fit_locality(const study *s) {
    static const double steadyings[] = {0.1, 1, 6, 30};
    ppr_likeness *like = s->prior->likeness;
    double best = LUCK;
    for (size_t i = 1; s->prior->terms > 0 && i < SHARPNESSES; i++) {
        for (size_t k = 0; k < sizeof steadyings / sizeof *steadyings; k++) {
            double gains[PPR_MOST_DONORS];
            const double gain = try_local(s, sharpnesses[i], steadyings[k], gains);
            if (gain > best) {
                best = gain;
                like->locality = sharpnesses[i];
                like->steadying = steadyings[k];
                memcpy(s->local, gains, s->prior->donors * sizeof *gains);
            }
        }
    }
}

static void compare(const study *s, const double *variance) {
    const ppr_prior *prior = s->prior;
    double narrowing = 0;
    double keep[PPR_MOST_FACTORS];
    double precision[PPR_MOST_FACTORS];
    for (size_t k = 0; k < prior->factors; k++) {
        narrowing -= log(variance[k]);
        keep[k] = sqrt(1 - variance[k]);
        precision[k] = 1 / variance[k];
    }
    for (size_t i = 0; i < prior->donors; i++) {
        const double *own = &prior->donor_factors[i * prior->factors];
        for (size_t other = 0; other < i; other++) {
            const double *theirs = &prior->donor_factors[other * prior->factors];
            double gain = narrowing;
            for (size_t k = 0; k < prior->factors; k++) {
                gain += own[k] * own[k] - ppr_square(own[k] - keep[k] * theirs[k]) * precision[k];
            }
            s->ratio[i * prior->donors + other] = s->ratio[other * prior->donors + i] =
                exp(ppr_within(gain / 2, -200, 200));
        }
    }
}

/* Fits the share of the kernel density by EM, and returns the gain in log likelihood. */
static double mix(const study *s, double sharpness, double *share) {
    const size_t donors = s->prior->donors;
    double ratios[PPR_MOST_DONORS];
    for (size_t i = 0; i < donors; i++) {
        const double total = find_near(s, i, sharpness);
        ratios[i] = ppr_dot(s->near, &s->ratio[i * donors], donors) / total *
                    exp(ppr_within(-s->local[i], -200, 200));
    }
    *share = 0.5;
    double gain = 0;
    for (int round = 0; round < 20; round++) {
        double sum = 0;
        for (size_t i = 0; i < donors; i++) {
            sum += *share * ratios[i] / (*share * ratios[i] + 1 - *share);
        }
        *share = sum / ((double)donors + 1);
    }
    for (size_t i = 0; i < donors; i++) {
        gain += log(*share * ratios[i] + 1 - *share);
    }
    return gain;
}

ppr_status ppr_fit_likeness(ppr_fit *fit) {
    const ppr_prior *prior = &fit->prior;
    const size_t donors = prior->donors;
    const study s = {prior,
                     NEW(fit->pool, double, ppr_times(donors, donors)),
                     NEW(fit->pool, double, ppr_times(donors, donors)),
                     NEW(fit->pool, double, donors),
                     NEW(fit->pool, double, donors),
                     NEW(fit->pool, double, (size_t)prior->factors * prior->factors)};
    double *terms = NEW(fit->pool, double, donors * prior->terms);
    TRY(ppr_pool_check(fit->pool));
    for (size_t i = 0; i < donors; i++) {
        ppr_prior_terms(prior, &prior->donor_atoms[i * prior->atoms], &terms[i * prior->terms]);
        for (size_t other = 0; other < i; other++) {
            s.distance[i * donors + other] = s.distance[other * donors + i] =
                ppr_prior_distance(prior, &terms[i * prior->terms], &terms[other * prior->terms]);
        }
    }
    static const double blurs[] = {0.001, 0.004, 0.015, 0.05, 0.15, 0.4};
    fit_locality(&s);
    const ppr_likeness shape = *prior->likeness;
    double best = LUCK;
    for (size_t b = 0; prior->factors > 0 && b < sizeof blurs / sizeof *blurs; b++) {
        ppr_likeness tried = shape;
        for (size_t k = 0; k < prior->factors; k++) {
            tried.variance[k] = ppr_within(blurs[b] * shape.variance[k], blurs[0], 1);
        }
        compare(&s, tried.variance);
        for (size_t i = 0; i < SHARPNESSES; i++) {
            tried.sharpness = sharpnesses[i];
            const double gain = mix(&s, tried.sharpness, &tried.share);
            if (gain > best && tried.share > 0.25) {
                best = gain;
                *prior->likeness = tried;
            }
        }
    }
    return PPR_OK;
}

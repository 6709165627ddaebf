/* Whether tasks come in types: leave-one-out likelihood of each donor's factors under a kernel
 * density of the others', against the Gaussian that they all share. */
#include "learn/bayes/fit.h"
#include "learn/bayes/matrix.h"

#include <math.h>

typedef struct study {
    const ppr_prior *prior;
    double *distance; /* Between each two donors' features. */
    double *ratio;    /* For each two: the kernel's density over the Gaussian's. */
    double *near;     /* For each two: the weight that their features give. */
} study;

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
        double total = 1e-300;
        for (size_t other = 0; other < donors; other++) {
            const double distance = ppr_at_most(sharpness * s->distance[i * donors + other], 200);
            s->near[other] = other != i ? exp(-distance) : 0;
            total += s->near[other];
        }
        ratios[i] = ppr_dot(s->near, &s->ratio[i * donors], donors) / total;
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
    const study s = {prior, NEW(fit->pool, double, donors *donors),
                     NEW(fit->pool, double, donors *donors), NEW(fit->pool, double, donors)};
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
    static const double sharpnesses[] = {0, 1, 4, 16};
    const ppr_likeness shape = *prior->likeness;
    double best = 4; /* The best of this many tries gains about that much by chance. */
    for (size_t b = 0; prior->factors > 0 && b < sizeof blurs / sizeof *blurs; b++) {
        ppr_likeness tried = {};
        for (size_t k = 0; k < prior->factors; k++) {
            tried.variance[k] = ppr_within(blurs[b] * shape.variance[k], blurs[0], 1);
        }
        compare(&s, tried.variance);
        for (size_t i = 0; i < sizeof sharpnesses / sizeof *sharpnesses; i++) {
            tried.sharpness = sharpnesses[i];
            const double gain = mix(&s, tried.sharpness, &tried.share);
            if (gain > best) {
                best = gain;
                *prior->likeness = tried;
            }
        }
    }
    return PPR_OK;
}

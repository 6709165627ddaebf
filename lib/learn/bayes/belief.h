/* A learner's posterior over a prior's coordinates: many accounts of how its task relates to the
 * sources, each a Gaussian over the terms and factors, weighed by the evidence.
 *
 * It is worked out afresh within one call: start, observe all the evidence, weigh, then estimate.
 */
#pragma once

#include "learn/bayes/lesson.h"
#include "learn/bayes/prior.h"

constexpr uint32_t PPR_WIDTHS = 3;
constexpr uint32_t PPR_MOST_ACCOUNTS = 2 * PPR_MOST_GROUPS + PPR_WIDTHS - 1;

typedef struct ppr_estimate {
    double mean;
    double bonus; /* What finding out is worth. */
} ppr_estimate;

typedef struct ppr_trust {
    double features;
    double sources;
} ppr_trust;

/* What a learner keeps. */
typedef struct ppr_posterior {
    const ppr_prior *prior;
    ppr_estimate *estimates; /* For each coordinate. These two are saved. */
    ppr_trust *trust;
    double *atoms; /* The task's; NaN where a feature is missing. */
} ppr_posterior;

typedef struct ppr_account {
    double score;  /* The logarithm of its prior chance times its likelihood. */
    uint8_t width; /* How far it widens each coordinate's own variance; 0 if it trusts sources. */
    bool trusts_features;
    double *mean;
    double *covariance;
} ppr_account;

/* The accounts of one width, pooled. */
typedef struct ppr_gaussian {
    double weight;
    double *mean;
    double *covariance;
} ppr_gaussian;

/* The posterior while it is being worked out. */
typedef struct ppr_inference {
    const ppr_posterior *belief;
    uint32_t count;
    double observed;
    double unforeseen; /* Observations so far out that they were discounted. */
    ppr_account accounts[PPR_MOST_ACCOUNTS];
    ppr_gaussian merged[PPR_WIDTHS];
} ppr_inference;

/* A weighted sum of coordinates, as an observation sees it. */
typedef struct ppr_blend {
    double mean;
    double variance;
    double own;
    double wide;
    double loadings[PPR_MOST_RANK];
} ppr_blend;

/* accounts.c */

[[nodiscard]] ppr_status ppr_posterior_attach(const ppr_agent *agent, const char *name,
                                              const ppr_prior *prior, ppr_posterior *belief);

/* How many numbers of work space an inference needs. */
size_t ppr_inference_space(const ppr_prior *prior);

/* Sets out the accounts as they are before any evidence. `misled` is the chance that the
 * task's features mislead. */
void ppr_inference_start(ppr_inference *inference, const ppr_posterior *belief, double misled,
                         double *space);

/* belief.c */

/* Adds `weight` times a coordinate, or times a cell that the sources know. */
void ppr_blend_coordinate(ppr_blend *blend, const ppr_prior *prior, size_t j, double weight);
void ppr_blend_cell(ppr_blend *blend, const ppr_prior *prior, size_t cell, double weight);

void ppr_inference_observe(ppr_inference *inference, const ppr_blend *blend, ppr_sample seen);

void ppr_inference_weigh(ppr_inference *inference);

/* A coordinate's posterior, given what was `seen` of it directly, which must have been observed.
 * What is learned will be of use `future` more times. */
ppr_estimate ppr_inference_estimate(const ppr_inference *inference, size_t j, ppr_sample seen,
                                    double future);

/* The worth of exploring something of this posterior variance, in the manner of a Gittins index. */
double ppr_optimism(double variance, double noise, double future);

/* A cell's latest estimate; its mean is NaN if no source knows it. */
static inline ppr_estimate ppr_posterior_cell(const ppr_posterior *belief, size_t cell) {
    const uint32_t j = belief->prior->cell_coordinate[cell];
    return j != PPR_NONE ? belief->estimates[j] : (ppr_estimate){belief->prior->cell_mean[cell], 0};
}

/* A learner's posterior over a prior's coordinates: several accounts of how its task relates to
 * the sources, each a mixture of Gaussians over the terms and factors, weighed by the evidence.
 *
 * It is worked out afresh each time: clear, observe all the evidence, weigh, then estimate. */
#pragma once

#include "learn/bayes/prior.h"

constexpr uint32_t PPR_ACCOUNTS = 7;
constexpr uint32_t PPR_WIDTHS = 3;

typedef struct ppr_estimate {
    double mean;
    double bonus; /* What finding out is worth. */
} ppr_estimate;

/* The log likelihood of a vector u of terms and factors: constant + pull · u − uᵀ precision u / 2.
 */
typedef struct ppr_evidence {
    double constant;
    double *pull;
    double *precision;
} ppr_evidence;

typedef struct ppr_account {
    uint32_t count; /* Of centres. */
    uint8_t width;  /* How far it widens each coordinate's own variance; below PPR_WIDTHS. */
    bool trusts_features;
    bool trusts_sources;
    bool diagonal; /* Whether `root` is. */
    double *centres;
    double *log_chance; /* For each centre. */
    double *root;       /* The transposed Cholesky factor of the covariance about a centre. */
    double *mean;       /* These two are the posterior's. */
    double *covariance;
} ppr_account;

/* Only the lower triangle of a covariance is filled in. */
typedef struct ppr_gaussian {
    double weight;
    double *mean;
    double *covariance;
} ppr_gaussian;

typedef struct ppr_trust {
    double features;
    double sources;
} ppr_trust;

typedef struct ppr_posterior {
    const ppr_prior *prior;
    ppr_estimate *estimates; /* For each coordinate. These two are saved. */
    ppr_trust *trust;
    ppr_evidence evidence[PPR_WIDTHS];
    ppr_account accounts[PPR_ACCOUNTS];
    ppr_gaussian merged[PPR_WIDTHS];
    double *factor;
    double *means;
} ppr_posterior;

/* A weighted sum of coordinates, as an observation sees it. */
typedef struct ppr_blend {
    double mean;
    double variance;
    double own;
    double loadings[PPR_MOST_RANK];
} ppr_blend;

[[nodiscard]] ppr_status ppr_posterior_attach(const ppr_agent *agent, const char *name,
                                              const ppr_prior *prior, ppr_posterior *belief);

void ppr_posterior_clear(ppr_posterior *belief);

/* Adds `weight` times a coordinate, or times a cell that the sources know. */
void ppr_blend_coordinate(ppr_blend *blend, const ppr_prior *prior, size_t j, double weight);
void ppr_blend_cell(ppr_blend *blend, const ppr_prior *prior, size_t cell, double weight);

/* `error` is the variance of the noise in `value`. */
void ppr_posterior_observe(ppr_posterior *belief, const ppr_blend *blend, double value,
                           double error);

void ppr_posterior_weigh(ppr_posterior *belief);

/* A coordinate's posterior, given `count` direct observations with this `mean`, each with variance
 * `noise`. They must have been observed. What is learned will be of use `future` more times. */
ppr_estimate ppr_posterior_estimate(const ppr_posterior *belief, size_t j, double count,
                                    double mean, double noise, double future);

/* The worth of exploring something of this posterior variance, in the manner of a Gittins index. */
double ppr_optimism(double variance, double noise, double future);

/* A cell's latest estimate; its mean is NaN if no source knows it. */
static inline ppr_estimate ppr_posterior_cell(const ppr_posterior *belief, size_t cell) {
    const uint32_t j = belief->prior->cell_coordinate[cell];
    return j != PPR_NONE ? belief->estimates[j] : (ppr_estimate){belief->prior->cell_mean[cell], 0};
}

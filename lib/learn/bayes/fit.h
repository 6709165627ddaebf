/* Fitting a prior to sources, in the order in which the steps run. */
#pragma once

#include "base/context.h"
#include "base/pool.h"
#include "learn/bayes/prior.h"

/* What one source says of one cell. */
typedef struct ppr_reading {
    double value;
    double count;   /* Of observations: 0 if it says nothing, and infinite if it is exact. */
    double squares; /* Their squared distances from `value`. */
} ppr_reading;

/* The sources of one kind, and how to read them. */
typedef struct ppr_sheet {
    ppr_tasks *tasks;
    uint32_t *task; /* For each source. */
    uint32_t sources;
    size_t cells;
    size_t first_move; /* Amounts come first, then moves, then ends. */
    size_t first_end;
    /* Fills in what a task says; `readings` starts as zeros. */
    ppr_status (*read)(const void *user, ppr_tasks *tasks, uint32_t task, ppr_reading *readings);
    const void *user;
} ppr_sheet;

/* Work in progress. All its memory, and the prior's, is from `pool`. */
typedef struct ppr_fit {
    const ppr_agent *agent;
    ppr_pool *pool;
    const ppr_sheet *sheet;
    ppr_prior prior;
    /* For each coordinate and source: what is not yet explained, and the variance of the error in
     * it, which is infinite where the source says nothing. */
    double *residual;
    double *error;
    double *atoms;      /* For each source and atom; NaN where it is missing. */
    double *terms;      /* For each term and source. */
    double *slopes;     /* For each coordinate and term. */
    double *doubt;      /* For each coordinate: the variance of the error in its prediction. */
    double *mean_doubt; /* The part of that which is the mean's. */
    uint8_t *tier;      /* For each coordinate; see ppr_fit_tiers(). */
    double *unit;       /* For each coordinate: of a source's level, or 0 if it has none. */
    double *level;      /* For each source, while ppr_fit_take_levels() holds it out; or null. */
} ppr_fit;

constexpr uint32_t PPR_TIERS = 3;

/* Finds the coordinates, how much each varies, and the sources' values. */
[[nodiscard]] ppr_status ppr_fit_coordinates(ppr_fit *fit);

/* Chooses the terms of the features. */
[[nodiscard]] ppr_status ppr_fit_terms(ppr_fit *fit);

/* Groups logged rewards by how often the logs were in their state. States that are seldom reached
 * are often unlike the usual ones, whose plentiful data would otherwise speak for them. */
[[nodiscard]] ppr_status ppr_fit_tiers(ppr_fit *fit);

/* Where logged sources differ mostly in their overall level, takes that out of the residuals, so
 * that a feature which predicts it cannot seem to favour one action; and puts it back. */
[[nodiscard]] ppr_status ppr_fit_take_levels(ppr_fit *fit);
void ppr_fit_restore_levels(const ppr_fit *fit);

/* Takes the levels' part out of the logged means. */
[[nodiscard]] ppr_status ppr_fit_allow_for_levels(const ppr_fit *fit);

/* Regresses each coordinate on the terms. */
[[nodiscard]] ppr_status ppr_fit_slopes(ppr_fit *fit);

/* Finds the factors in what is left, and picks the donors. */
[[nodiscard]] ppr_status ppr_fit_factors(ppr_fit *fit);

/* Measures how well one donor predicts another. */
[[nodiscard]] ppr_status ppr_fit_likeness(ppr_fit *fit);

/* The `count` main directions, over the sources, of the standardised residuals. */
[[nodiscard]] ppr_status ppr_fit_axes(const ppr_fit *fit, size_t count, double **axes);

/* The index of item `i` of `some` that are spread evenly over `all`. */
static inline size_t ppr_spread(size_t i, size_t some, size_t all) {
    return (size_t)((uint64_t)i * all / some);
}

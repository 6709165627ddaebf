/* Whether the factors' spread depends on the features, and whether tasks come in types. Both are
 * settled by how well each donor's factors are predicted from the other donors'. */
#include "learn/bayes/clusters.h"
#include "learn/bayes/fit.h"
#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

static const double localities[] = {0, 1, 4, 16};
static const double steadyings[] = {0.1, 1, 6, 30, 1e3};
static const uint32_t type_counts[] = {PPR_MOST_GROUPS, 12, 8, 6, 5, 4, 3, 2};
constexpr size_t LOCALITIES = sizeof localities / sizeof *localities;
constexpr size_t STEADYINGS = sizeof steadyings / sizeof *steadyings;
constexpr size_t TYPE_COUNTS = sizeof type_counts / sizeof *type_counts;

/* Where there are no types, donors are put in this many groups by their features. */
constexpr uint32_t FEATURE_GROUPS = 8;

/* The best of several tries gains about this much log likelihood by chance. */
constexpr double LUCK = 4;

/* Types gain this much for each donor by chance, since it had a hand in finding them. */
constexpr double HINDSIGHT = 1;

typedef struct study {
    const ppr_fit *fit;
    double *places;   /* For each donor: its terms and factors. */
    double *distance; /* Between each two donors' features. */
    double *cost;     /* For clustering. */
    double *scatter;
    double *root;
} study;

typedef struct verdict {
    double gain; /* In log likelihood, over one standard Gaussian. */
    ppr_likeness like;
    uint32_t group[PPR_MOST_DONORS];
} verdict;

/* The variance of one number for each donor about the mean of its group, steadied by `usual`. */
static double within_groups(const ppr_prior *prior, const uint32_t *group, const double *values,
                            size_t stride, double usual) {
    double means[PPR_MOST_GROUPS] = {};
    double counts[PPR_MOST_GROUPS] = {};
    double freedom = 0.1;
    double squares = freedom * usual;
    for (size_t i = 0; i < prior->donors; i++) {
        const double gap = values[i * stride] - means[group[i]];
        freedom += counts[group[i]] > 0;
        squares += gap * gap * counts[group[i]] / (counts[group[i]] + 1);
        means[group[i]] += gap / ++counts[group[i]];
    }
    return squares / freedom;
}

/* Adds to the gain of each steadying what it makes of one donor, from the others. */
static void leave_out(const study *s, size_t donor, verdict *trial, double *gains) {
    const ppr_prior *prior = &s->fit->prior;
    const size_t count = prior->factors;
    double near[PPR_MOST_DONORS];
    double all = 0;
    for (size_t other = 0; other < prior->donors; other++) {
        const double distance = s->distance[donor * prior->donors + other];
        const double weight = other != donor ? ppr_nearness(&trial->like, distance) : 0;
        all += weight;
        near[other] = trial->group[other] == trial->group[donor] ? weight : 0;
    }
    double mean[PPR_MOST_FACTORS];
    trial->like.steadying = 0;
    const double alike = ppr_prior_scatter(prior, &trial->like, near, mean, s->scatter, count);
    const double *own = &prior->donor_factors[donor * count];
    for (size_t k = 0; k < STEADYINGS; k++) {
        double gap[PPR_MOST_FACTORS];
        memcpy(gap, own, count * sizeof *gap);
        ppr_add_scaled(gap, -1, mean, count);
        memcpy(s->root, s->scatter, count * count * sizeof *s->root);
        trial->like.steadying = steadyings[k];
        ppr_prior_steady(prior, &trial->like, alike, s->root, count);
        gains[k] += log(0.02 + 0.98 * alike / all) - ppr_cholesky(s->root, count);
        ppr_solve_lower(s->root, count, gap);
        gains[k] += (ppr_dot(own, own, count) - ppr_dot(gap, gap, count)) / 2;
    }
}

/* Replaces `best` if these groups beat it with some locality and steadying. */
static void try_groups(const study *s, verdict trial, verdict *best) {
    constexpr size_t MOST_LEFT_OUT = 80;
    const ppr_prior *prior = &s->fit->prior;
    const size_t some = prior->donors < MOST_LEFT_OUT ? prior->donors : MOST_LEFT_OUT;
    for (size_t k = 0; trial.like.typed > 0 && k < prior->factors; k++) {
        trial.like.variance[k] =
            within_groups(prior, trial.group, &prior->donor_factors[k], prior->factors, 1);
    }
    for (size_t i = 0; i < (prior->terms > 0 ? LOCALITIES : 1); i++) {
        double gains[STEADYINGS] = {};
        trial.like.locality = localities[i];
        for (size_t left = 0; left < some; left++) {
            leave_out(s, ppr_spread(left, some, prior->donors), &trial, gains);
        }
        for (size_t k = 0; k < STEADYINGS; k++) {
            trial.like.steadying = steadyings[k];
            trial.gain = gains[k] * prior->donors / (double)some;
            *best = trial.gain > best->gain ? trial : *best;
        }
    }
}

static void compare_features(const study *s) {
    const ppr_prior *prior = &s->fit->prior;
    const size_t rank = ppr_prior_rank(prior);
    for (size_t i = 0; i < prior->donors; i++) {
        double *place = &s->places[i * rank];
        ppr_prior_terms(prior, &prior->donor_atoms[i * prior->atoms], place);
        memcpy(place + prior->terms, &prior->donor_factors[i * prior->factors],
               prior->factors * sizeof *place);
        for (size_t other = 0; other < i; other++) {
            s->distance[i * prior->donors + other] = s->distance[other * prior->donors + i] =
                ppr_prior_distance(prior, place, &s->places[other * rank]);
        }
    }
}

/* The squared distances between donors' coordinates, each in units of its deviation. */
static void compare_tasks(const study *s) {
    const ppr_prior *prior = &s->fit->prior;
    const size_t rank = ppr_prior_rank(prior);
    double *gram = memset(s->root, 0, rank * rank * sizeof *gram);
    for (size_t j = 0; j < prior->coordinates; j++) {
        const double *loadings = &prior->loadings[j * rank];
        for (size_t r = 0; r < rank; r++) {
            ppr_add_scaled(&gram[r * rank], loadings[r] / prior->coordinate[j].variance, loadings,
                           rank);
        }
    }
    for (size_t i = 0; i < prior->donors; i++) {
        for (size_t other = 0; other <= i; other++) {
            double gap[PPR_MOST_RANK];
            memcpy(gap, &s->places[i * rank], rank * sizeof *gap);
            ppr_add_scaled(gap, -1, &s->places[other * rank], rank);
            double sum = 0;
            for (size_t r = 0; r < rank; r++) {
                sum += gap[r] * ppr_dot(&gram[r * rank], gap, rank);
            }
            s->cost[i * prior->donors + other] = s->cost[other * prior->donors + i] = sum;
        }
    }
}

/* Replaces `best` if there are types. They must do more than tell the features' groups apart. */
static ppr_status find_types(const study *s, verdict *best) {
    const uint32_t donors = s->fit->prior.donors;
    verdict trial = {.like.typed = 1};
    verdict found = *best;
    try_groups(s, trial, &found);
    found.gain += HINDSIGHT * donors;
    const double bar = found.gain;
    compare_tasks(s);
    ppr_clusters clusters;
    ppr_clusters_start(&clusters, s->cost, donors);
    for (size_t i = 0; i < TYPE_COUNTS; i++) {
        TRY(ppr_progress(s->fit->agent->context, "looking for types", i, TYPE_COUNTS));
        if (3 * type_counts[i] <= donors) {
            ppr_clusters_cut(&clusters, type_counts[i], trial.group);
            try_groups(s, trial, &found);
        }
    }
    *best = found.gain > bar ? found : *best;
    return PPR_OK;
}

/* A coordinate has little variance of its own if it hardly varies within a type. */
static void narrow_to_types(const ppr_fit *fit) {
    const ppr_prior *prior = &fit->prior;
    for (size_t j = 0; j < prior->coordinates; j++) {
        ppr_coordinate *c = &prior->coordinate[j];
        double values[PPR_MOST_DONORS];
        bool exact = true;
        for (size_t donor = 0; donor < prior->donors; donor++) {
            const size_t source = ppr_spread(donor, prior->donors, prior->sources);
            exact = exact && fit->error[j * prior->sources + source] == 0;
            values[donor] = fit->residual[j * prior->sources + source];
            for (size_t m = 0; m < prior->terms; m++) {
                values[donor] +=
                    fit->slopes[j * prior->terms + m] * fit->terms[m * prior->sources + source];
            }
        }
        const double within = within_groups(prior, prior->donor_group, values, 1, c->own);
        c->own = exact ? ppr_within(within, c->own / 10, c->own) : c->own;
    }
}

ppr_status ppr_fit_likeness(ppr_fit *fit) {
    ppr_prior *prior = &fit->prior;
    const size_t donors = prior->donors;
    const size_t rank = ppr_prior_rank(prior);
    const study s = {fit,
                     NEW(fit->pool, double, ppr_times(donors, rank)),
                     NEW(fit->pool, double, ppr_times(donors, donors)),
                     NEW(fit->pool, double, ppr_times(donors, donors)),
                     NEW(fit->pool, double, ppr_times(rank, rank)),
                     NEW(fit->pool, double, ppr_times(rank, rank))};
    prior->likeness = NEW(fit->pool, ppr_likeness, 1);
    prior->donor_group = NEW(fit->pool, uint32_t, donors);
    TRY(ppr_pool_check(fit->pool));
    compare_features(&s);
    verdict best = {.gain = LUCK, .like.steadying = 1e6};
    if (prior->factors > 0) {
        try_groups(&s, best, &best);
        TRY(find_types(&s, &best));
    }
    *prior->likeness = best.like;
    if (best.like.typed > 0) {
        memcpy(prior->donor_group, best.group, donors * sizeof *best.group);
        narrow_to_types(fit);
    } else {
        ppr_clusters clusters;
        ppr_clusters_start(&clusters, s.distance, prior->donors);
        ppr_clusters_cut(&clusters, FEATURE_GROUPS, prior->donor_group);
    }
    return PPR_OK;
}

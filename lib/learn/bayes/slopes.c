/* Regressing each coordinate on the terms. A slope is 0 or Gaussian (spike and slab); how often and
 * how strongly each term acts is learned from all coordinates together, by variational EM. */
#include "learn/bayes/fit.h"
#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

/* No coordinate is taken to be predicted better than to this share of its variance. */
constexpr double LEAST_UNEXPLAINED = 1e-4;

typedef struct habit {
    double chance;   /* That the term acts on a coordinate. */
    double strength; /* The variance of its slope then, over the coordinate's. */
} habit;

typedef struct regression {
    ppr_fit *fit;
    double *weight; /* For each source. */
    double *weighted;
    habit now[PPR_TIERS][PPR_MOST_TERMS];
    habit sums[PPR_TIERS][PPR_MOST_TERMS];
    double members[PPR_TIERS];
    double unexplained; /* The usual share of a coordinate's variance. */
    double unexplained_sum;
    double unexplained_weight;
} regression;

/* Updates one slope, and returns what its error adds to the variance of a prediction. */
static double update_slope(regression *r, size_t j, size_t m, double total_weight) {
    const ppr_fit *fit = r->fit;
    const size_t sources = fit->prior.sources;
    ppr_coordinate *c = &fit->prior.coordinate[j];
    double *residual = &fit->residual[j * sources];
    const double *term = &fit->terms[m * sources];
    const double centre = ppr_dot(r->weight, term, sources) / total_weight;
    for (size_t i = 0; i < sources; i++) {
        r->weighted[i] = r->weight[i] * (term[i] - centre);
    }
    double *slope = &fit->slopes[j * fit->prior.terms + m];
    const double precision = ppr_at_least(ppr_dot(r->weighted, term, sources), 0);
    const double pull = ppr_dot(r->weighted, residual, sources) + *slope * precision;
    const double slab = r->now[fit->tier[j]][m].strength * c->variance;
    const double variance = slab / (1 + slab * precision);
    const double mean = variance * pull;
    const double against = sqrt(1 + slab * precision) * exp(-mean * pull / 2);
    const double acts =
        r->now[fit->tier[j]][m].chance /
        (r->now[fit->tier[j]][m].chance + (1 - r->now[fit->tier[j]][m].chance) * against);
    const double change = acts * mean - *slope;
    for (size_t i = 0; i < sources; i++) {
        residual[i] -= change * (term[i] - centre);
    }
    c->mean -= change * centre;
    *slope = acts * mean;
    r->sums[fit->tier[j]][m].chance += acts;
    r->sums[fit->tier[j]][m].strength += acts * (variance + mean * mean) / c->variance;
    return acts * (variance + (1 - acts) * mean * mean) * (precision / total_weight);
}

/* The method of moments, steadied by the usual share where noise leaves it in doubt. */
static void update_own(regression *r, size_t j) {
    const ppr_fit *fit = r->fit;
    const size_t sources = fit->prior.sources;
    ppr_coordinate *c = &fit->prior.coordinate[j];
    double sum = 0;
    double precision = 0;
    for (size_t i = 0; i < sources; i++) {
        if (r->weight[i] > 0) {
            const double weight = ppr_square(r->weight[i] * c->variance) / 2;
            const double excess = ppr_square(fit->residual[j * sources + i]) + fit->doubt[j] -
                                  fit->error[j * sources + i];
            sum += weight * (excess / c->variance);
            precision += weight;
        }
    }
    const double steadying = 2 / ppr_square(r->unexplained);
    const double share = (sum + steadying * r->unexplained) / (precision + steadying);
    c->own = c->variance * ppr_within(share, LEAST_UNEXPLAINED, 4);
    const double say = ppr_at_most(precision, 10);
    r->unexplained_sum += say * sum / ppr_at_least(precision, 1e-300);
    r->unexplained_weight += say;
}

static void update_coordinate(regression *r, size_t j) {
    const ppr_fit *fit = r->fit;
    const size_t sources = fit->prior.sources;
    ppr_coordinate *c = &fit->prior.coordinate[j];
    double *residual = &fit->residual[j * sources];
    double total = 0;
    for (size_t i = 0; i < sources; i++) {
        r->weight[i] = 1 / (c->own + fit->error[j * sources + i]);
        total += r->weight[i];
    }
    const double shift = ppr_dot(r->weight, residual, sources) / total;
    c->mean += shift;
    for (size_t i = 0; i < sources; i++) {
        residual[i] -= shift;
    }
    fit->doubt[j] = fit->mean_doubt[j] = 1 / total;
    for (size_t m = 0; m < fit->prior.terms; m++) {
        fit->doubt[j] += update_slope(r, j, m, total);
    }
    update_own(r, j);
}

static void update_all(regression *r) {
    const ppr_prior *prior = &r->fit->prior;
    memset(r->sums, 0, sizeof r->sums);
    r->unexplained_sum = r->unexplained_weight = 0;
    for (size_t j = 0; j < prior->coordinates; j++) {
        update_coordinate(r, j);
    }
    for (size_t tier = 0; tier < PPR_TIERS; tier++) {
        for (size_t m = 0; m < prior->terms; m++) {
            const habit sum = r->sums[tier][m];
            r->now[tier][m] = (habit){(sum.chance + 0.5) / (r->members[tier] + 2),
                                      (sum.strength + 0.2) / (sum.chance + 1)};
        }
    }
    r->unexplained = ppr_within((r->unexplained_sum + 1) / (r->unexplained_weight + 1), 0.05, 1);
}

static void rank_terms(const ppr_fit *fit) {
    const ppr_prior *prior = &fit->prior;
    double total = 1e-300;
    for (size_t j = 0; j < prior->coordinates; j++) {
        for (size_t m = 0; m < prior->terms; m++) {
            const double part =
                ppr_square(fit->slopes[j * prior->terms + m]) / prior->coordinate[j].variance;
            prior->term[m].importance += part;
            total += part;
        }
    }
    for (size_t m = 0; m < prior->terms; m++) {
        prior->term[m].importance /= total;
    }
}

/* Takes the effect of a change in one source's terms off its residuals. */
static void shift_residuals(const ppr_fit *fit, size_t source, const double *change) {
    const ppr_prior *prior = &fit->prior;
    for (size_t j = 0; j < prior->coordinates; j++) {
        fit->residual[j * prior->sources + source] -=
            ppr_dot(&fit->slopes[j * prior->terms], change, prior->terms);
    }
}

/* Gives a source the missing features of whichever donor makes its coordinates likeliest. Left at
 * their means, they would pass for hidden factors, and blur what the features say of others. */
static void impute(const ppr_fit *fit, size_t source, const bool *missing) {
    const ppr_prior *prior = &fit->prior;
    const size_t terms = prior->terms;
    double pull[PPR_MOST_TERMS] = {};
    double precision[PPR_MOST_TERMS][PPR_MOST_TERMS] = {};
    const size_t some = prior->coordinates < 1024 ? prior->coordinates : 1024;
    for (size_t i = 0; i < some; i++) {
        const size_t j = ppr_spread(i, some, prior->coordinates);
        const double *slopes = &fit->slopes[j * terms];
        const double weight =
            1 / (prior->coordinate[j].own + fit->error[j * prior->sources + source]);
        ppr_add_scaled(pull, weight * fit->residual[j * prior->sources + source], slopes, terms);
        for (size_t m = 0; m < terms; m++) {
            ppr_add_scaled(precision[m], weight * slopes[m], slopes, terms);
        }
    }
    double *atoms = &fit->atoms[source * prior->atoms];
    double now[PPR_MOST_TERMS];
    double best_change[PPR_MOST_TERMS] = {};
    double best = 0;
    ppr_prior_terms(prior, atoms, now);
    const size_t donors = prior->sources < PPR_MOST_DONORS ? prior->sources : PPR_MOST_DONORS;
    for (size_t donor = 0; donor < donors; donor++) {
        const double *theirs =
            &fit->atoms[ppr_spread(donor, donors, prior->sources) * prior->atoms];
        double filled[PPR_MOST_ATOMS];
        double change[PPR_MOST_TERMS];
        for (size_t i = 0; i < prior->atoms; i++) {
            filled[i] = missing[i] ? theirs[i] : atoms[i];
        }
        ppr_prior_terms(prior, filled, change);
        ppr_add_scaled(change, -1, now, terms);
        double gain = ppr_dot(pull, change, terms);
        for (size_t m = 0; m < terms; m++) {
            gain -= change[m] * ppr_dot(precision[m], change, terms) / 2;
        }
        if (gain > best) {
            best = gain;
            memcpy(best_change, change, terms * sizeof *change);
            memcpy(atoms, filled, prior->atoms * sizeof *atoms);
        }
    }
    shift_residuals(fit, source, best_change);
}

static void set_terms(const ppr_fit *fit, size_t source) {
    const ppr_prior *prior = &fit->prior;
    double terms[PPR_MOST_TERMS];
    ppr_prior_terms(prior, &fit->atoms[source * prior->atoms], terms);
    for (size_t m = 0; m < prior->terms; m++) {
        fit->terms[m * prior->sources + source] = terms[m];
    }
}

ppr_status ppr_fit_slopes(ppr_fit *fit) {
    const ppr_prior *prior = &fit->prior;
    regression r = {.fit = fit, .unexplained = 1};
    r.weight = NEW(fit->pool, double, prior->sources);
    r.weighted = NEW(fit->pool, double, prior->sources);
    fit->terms = NEW(fit->pool, double, (size_t)prior->terms * prior->sources);
    fit->slopes = NEW(fit->pool, double, (size_t)prior->coordinates * prior->terms);
    fit->doubt = NEW(fit->pool, double, prior->coordinates);
    fit->mean_doubt = NEW(fit->pool, double, prior->coordinates);
    bool *missing = NEW(fit->pool, bool, (size_t)prior->sources * prior->atoms);
    TRY(ppr_pool_check(fit->pool));
    for (size_t i = 0; i < (size_t)prior->sources * prior->atoms; i++) {
        missing[i] = isnan(fit->atoms[i]);
        fit->atoms[i] = missing[i] ? 0 : fit->atoms[i];
    }
    for (size_t source = 0; source < prior->sources; source++) {
        set_terms(fit, source);
    }
    for (size_t tier = 0; tier < PPR_TIERS; tier++) {
        for (size_t m = 0; m < prior->terms; m++) {
            r.now[tier][m] = (habit){0.3, 0.2};
        }
    }
    for (size_t j = 0; j < prior->coordinates; j++) {
        r.members[fit->tier[j]]++;
    }
    const double work = (double)prior->coordinates * prior->sources * (prior->terms + 1);
    const uint32_t rounds = (uint32_t)ppr_within(2e8 / work, 5, 20);
    for (uint32_t round = 0; round < rounds; round++) {
        TRY(ppr_progress(fit->agent->context, "regressing on features", round, rounds));
        update_all(&r);
        for (size_t source = 0; (round == 1 || round == 3) && source < prior->sources; source++) {
            if (memchr(&missing[source * prior->atoms], true, prior->atoms) != nullptr) {
                impute(fit, source, &missing[source * prior->atoms]);
                set_terms(fit, source);
            }
        }
    }
    if (fit->level != nullptr) {
        ppr_fit_restore_levels(fit);
    }
    rank_terms(fit);
    return PPR_OK;
}

/* Hidden factors: the principal components of what the features leave unexplained. Random-matrix
 * theory says which of them stand out from noise, and how far to shrink each. */
#include "learn/bayes/fit.h"
#include "learn/bayes/matrix.h"

#include <math.h>
#include <string.h>

/* What the features explain all but exactly is left small by standardising. */
static double unit_of(const ppr_coordinate *c) {
    return c->own + 0.01 * c->variance;
}

/* The energy of the noise in a coordinate's standardised residuals. */
static double noise_in(const ppr_fit *fit, size_t j) {
    const double *error = &fit->error[j * fit->prior.sources];
    double sum = 0;
    for (size_t i = 0; i < fit->prior.sources; i++) {
        sum += isinf(error[i]) ? 0 : error[i] / (unit_of(&fit->prior.coordinate[j]) + error[i]);
    }
    return sum;
}

/* Scales a coordinate's residuals to variance 1, and returns the mean scale. */
static double standardise(const ppr_fit *fit, size_t j, double *row) {
    const size_t sources = fit->prior.sources;
    const double own = unit_of(&fit->prior.coordinate[j]);
    double mean = 0;
    for (size_t i = 0; i < sources; i++) {
        const double scale = 1 / sqrt(own + fit->error[j * sources + i]);
        row[i] = scale * fit->residual[j * sources + i];
        mean += scale / (double)sources;
    }
    return mean;
}

ppr_status ppr_fit_axes(const ppr_fit *fit, size_t count, double **axes) {
    const size_t sources = fit->prior.sources;
    const size_t all = fit->prior.coordinates;
    const size_t rows = (size_t)ppr_at_most((double)all, ppr_at_least(4e5 / (double)sources, 256));
    double *matrix = NEW(fit->pool, double, ppr_times(rows, sources));
    TRY(ppr_pool_check(fit->pool));
    for (size_t row = 0; row < rows; row++) {
        standardise(fit, ppr_spread(row, rows, all), &matrix[row * sources]);
    }
    TRY(ppr_principal_axes(fit->pool, matrix, rows, sources, count, axes));
    ppr_pool_release(fit->pool, matrix);
    return PPR_OK;
}

/* Sums over the standardised residuals. */
typedef struct spectrum {
    double energy[PPR_MOST_FACTORS]; /* Along each axis. */
    double total;
    double noise;         /* What sampling noise is known to add to that. */
    double noise_squared; /* Coordinate by coordinate. */
} spectrum;

/* The energy of the greatest component of pure noise (Marchenko and Pastur). */
static double edge(double level, double rows, double columns) {
    return level * ppr_square(sqrt(rows) + sqrt(columns));
}

/* Keeps the components that stand out from the rest, and finds the share of each one's energy that
 * a new task will show (Donoho, Gavish and Johnstone's Frobenius shrinker). */
static uint32_t shrink(const spectrum *s, uint32_t count, double sources, double coordinates,
                       double *kept) {
    const double *energy = s->energy;
    double least = 0.003 * (s->total - s->noise); /* Smaller ones are not worth their time. */
    if (s->noise_squared > 0) {
        const double each = s->noise_squared / s->noise;
        least = ppr_at_least(0.9 * edge(each / sources, sources, s->noise / each), least);
    }
    uint32_t factors = 0;
    double bulk = 0;
    double rest = s->total;
    for (uint32_t k = 0; k < count && energy[k] > least; k++) {
        rest -= energy[k];
        const double rows = ppr_at_least(sources - 2 - k, 0.5);
        const double columns = ppr_at_least(coordinates - 1 - k, 0.5);
        const double level = ppr_at_least(rest / rows / columns, 1e-4);
        if (energy[k] > edge(level, rows, columns)) {
            factors = k + 1;
            bulk = level;
        }
    }
    const double ratio = (coordinates - factors) / sources;
    for (uint32_t k = 0; k < factors; k++) {
        const double seen = energy[k] / (sources * bulk);
        const double middle = ppr_at_least(seen - 1 - ratio, 0);
        const double spike = (middle + sqrt(ppr_at_least(middle * middle - 4 * ratio, 0))) / 2;
        kept[k] = spike * spike > ratio ? (spike * spike - ratio) / (spike + ratio) / seen : 0;
    }
    return factors;
}

static ppr_status pick_donors(ppr_fit *fit, const double *axes) {
    ppr_prior *prior = &fit->prior;
    prior->donors = prior->sources < PPR_MOST_DONORS ? prior->sources : PPR_MOST_DONORS;
    prior->donor_atoms = NEW(fit->pool, double, (size_t)prior->donors * prior->atoms);
    prior->donor_factors = NEW(fit->pool, double, (size_t)prior->donors * prior->factors);
    TRY(ppr_pool_check(fit->pool));
    for (size_t donor = 0; donor < prior->donors; donor++) {
        const size_t source = ppr_spread(donor, prior->donors, prior->sources);
        memcpy(&prior->donor_atoms[donor * prior->atoms], &fit->atoms[source * prior->atoms],
               prior->atoms * sizeof(double));
        for (size_t k = 0; k < prior->factors; k++) {
            prior->donor_factors[donor * prior->factors + k] =
                axes[k * prior->sources + source] * sqrt(prior->sources);
        }
    }
    return PPR_OK;
}

/* Puts a coordinate's slopes and factor loadings together, and leaves it the rest as its own. */
static void load(const ppr_fit *fit, size_t j, const double *projection, const double *kept) {
    const ppr_prior *prior = &fit->prior;
    ppr_coordinate *c = &prior->coordinate[j];
    double *loadings = &prior->loadings[j * ppr_prior_rank(prior)];
    memcpy(loadings, &fit->slopes[j * prior->terms], prior->terms * sizeof *loadings);
    loadings += prior->terms;
    for (size_t k = 0; k < prior->factors; k++) {
        loadings[k] = projection[k] * sqrt(kept[k]);
    }
    /* The loadings of a coordinate that few logs saw are mostly noise, and too large. */
    const double shared = ppr_dot(loadings, loadings, prior->factors);
    for (size_t k = 0; shared > c->own && k < prior->factors; k++) {
        loadings[k] *= sqrt(c->own / shared);
    }
    /* Few sources always seem to lie in few dimensions. */
    const double least = c->own * (prior->factors + 1) / (2.0 * prior->sources + 1) / 4;
    c->own = ppr_at_least(c->own - shared, least) + fit->doubt[j];
}

ppr_status ppr_fit_factors(ppr_fit *fit) {
    ppr_prior *prior = &fit->prior;
    const size_t sources = prior->sources;
    const uint32_t count = (uint32_t)ppr_at_most(ppr_at_most(prior->coordinates, PPR_MOST_FACTORS),
                                                 floor(((double)sources - 1) / 2));
    double *axes = nullptr;
    TRY(ppr_fit_axes(fit, count, &axes));
    double *row = NEW(fit->pool, double, sources);
    double *projections = NEW(fit->pool, double, ppr_times(prior->coordinates, count));
    TRY(ppr_pool_check(fit->pool));
    spectrum found = {};
    for (size_t j = 0; j < prior->coordinates; j++) {
        const double scale = standardise(fit, j, row) * sqrt((double)sources);
        const double noise = noise_in(fit, j);
        found.total += ppr_dot(row, row, sources);
        found.noise += noise;
        found.noise_squared += noise * noise;
        for (size_t k = 0; k < count; k++) {
            const double along = ppr_dot(row, &axes[k * sources], sources);
            found.energy[k] += along * along;
            projections[j * count + k] = along / scale;
        }
    }
    double kept[PPR_MOST_FACTORS] = {};
    prior->factors = shrink(&found, count, (double)sources, prior->coordinates, kept);
    prior->loadings = NEW(fit->pool, double, (size_t)prior->coordinates *ppr_prior_rank(prior));
    TRY(ppr_pool_check(fit->pool));
    for (size_t j = 0; j < prior->coordinates; j++) {
        load(fit, j, &projections[j * count], kept);
    }
    return pick_donors(fit, axes);
}

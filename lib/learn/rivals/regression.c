#include "learn/rivals/regression.h"

#include "base/context.h"

#include <math.h>
#include <string.h>

constexpr uint32_t MOST_COLUMNS = 4096;
constexpr uint32_t PENALTIES = 5;
static const double penalties[PENALTIES] = {0.01, 1, 5, 25, 125};

static uint32_t width_of(const ppr_definition *feature) {
    return feature->numeric ? 1 : feature->labels.count;
}

ppr_status ppr_design_open(const ppr_agent *agent, ppr_design *design) {
    uint64_t columns = 0;
    for (uint32_t feature = 0; feature < agent->variables->names.count; feature++) {
        columns += width_of(&agent->variables->items[feature]);
    }
    TRY(ppr_check_limit(agent->context, "labels and numeric features", columns, MOST_COLUMNS));
    design->columns = (uint32_t)columns;
    TRY(ppr_store_doubles(agent->store, "column centres", columns, &design->centre));
    return ppr_store_doubles(agent->store, "column scales", columns, &design->scale);
}

void ppr_design_row(const ppr_agent *agent, const ppr_design *design, const double *features,
                    double *row) {
    uint32_t column = 0;
    for (uint32_t feature = 0; feature < agent->variables->names.count; feature++) {
        const ppr_definition *definition = &agent->variables->items[feature];
        for (uint32_t label = 0; label < width_of(definition); label++, column++) {
            const double value =
                definition->numeric ? features[feature] : (double)(features[feature] == label);
            const double scaled = (value - design->centre[column]) * design->scale[column];
            /* A line is not to be followed far beyond the sources. */
            row[column] = isnan(features[feature]) ? 0 : fmin(fmax(scaled, -4), 4);
        }
    }
}

/* Numbers are scaled to vary as much as an even split into two labels does. */
static void fit_design(const ppr_agent *agent, const ppr_usable *sources,
                       const ppr_design *design) {
    uint32_t column = 0;
    for (uint32_t feature = 0; feature < agent->variables->names.count; feature++) {
        const ppr_definition *definition = &agent->variables->items[feature];
        double *centre = &design->centre[column];
        double deviation = 0;
        double known = 0;
        if (definition->numeric) {
            ppr_feature_moments(sources, feature, centre, &deviation);
            const bool varies = deviation > 1e-12 * fabs(*centre);
            design->scale[column++] = varies ? M_SQRT1_2 / deviation : 0;
            continue;
        }
        for (uint32_t source = 0; source < sources->count; source++) {
            const double label = sources->features[source][feature];
            if (!isnan(label)) {
                centre[(uint32_t)label]++;
                known++;
            }
        }
        for (uint32_t label = 0; label < width_of(definition); label++) {
            centre[label] /= fmax(known, 1);
            design->scale[column++] = 1;
        }
    }
}

/* Gauss-Jordan elimination in place. The matrix is positive definite, so needs no pivoting. */
static void invert(double *matrix, size_t size) {
    for (size_t pivot = 0; pivot < size; pivot++) {
        double *lead = &matrix[pivot * size];
        const double scale = 1 / lead[pivot];
        lead[pivot] = 1;
        for (size_t column = 0; column < size; column++) {
            lead[column] *= scale;
        }
        for (size_t row = 0; row < size; row++) {
            const double factor = row != pivot ? matrix[row * size + pivot] : 0;
            matrix[row * size + pivot] -= factor;
            for (size_t column = 0; factor != 0 && column < size; column++) {
                matrix[row * size + column] -= factor * lead[column];
            }
        }
    }
}

ppr_status ppr_regression_prepare(const ppr_agent *agent, const ppr_usable *sources,
                                  ppr_regression *regression) {
    *regression = (ppr_regression){.count = sources->count};
    TRY(ppr_design_open(agent, &regression->design));
    fit_design(agent, sources, &regression->design);
    const size_t size = regression->design.columns;
    double *gram = NEW(sources->scratch, double, size *size);
    regression->x = NEW(sources->scratch, double, size * sources->count);
    regression->inverse = NEW(sources->scratch, double, PENALTIES * size * size);
    regression->freedom = NEW(sources->scratch, double, PENALTIES);
    regression->work = NEW(sources->scratch, double, 2 * size);
    TRY(ppr_pool_check(sources->scratch));
    for (uint32_t source = 0; source < sources->count; source++) {
        double *row = &regression->x[source * size];
        ppr_design_row(agent, &regression->design, sources->features[source], row);
        for (size_t i = 0; i < size; i++) {
            for (size_t j = 0; j < size; j++) {
                gram[i * size + j] += row[i] * row[j];
            }
        }
    }
    for (uint32_t penalty = 0; penalty < PENALTIES; penalty++) {
        TRY(ppr_progress(agent->context, "regressing", penalty, PENALTIES));
        double *inverse =
            memcpy(&regression->inverse[penalty * size * size], gram, size * size * sizeof *gram);
        for (size_t i = 0; i < size; i++) {
            inverse[i * size + i] += penalties[penalty];
        }
        invert(inverse, size);
        for (size_t i = 0; i < size; i++) {
            regression->freedom[penalty] += 1 - penalties[penalty] * inverse[i * size + i];
        }
    }
    return PPR_OK;
}

/* Solves for one penalty, and returns by how much that lowers the sum of squares. */
static double solve(const ppr_regression *regression, uint32_t penalty, const double *moments,
                    double *slopes) {
    const size_t size = regression->design.columns;
    const double *inverse = &regression->inverse[penalty * size * size];
    double explained = 0;
    for (size_t i = 0; i < size; i++) {
        slopes[i] = 0;
        for (size_t j = 0; j < size; j++) {
            slopes[i] += inverse[i * size + j] * moments[j];
        }
        explained += slopes[i] * (moments[i] + penalties[penalty] * slopes[i]);
    }
    return explained;
}

double ppr_regression_fit(const ppr_regression *regression, const double *y, double *fit) {
    const size_t size = regression->design.columns;
    double known = 0;
    double mean = 0;
    for (uint32_t source = 0; source < regression->count; source++) {
        if (!isnan(y[source])) {
            known++;
            mean += (y[source] - mean) / known;
        }
    }
    fit[0] = known > 0 ? mean : NAN;
    double *moments = memset(regression->work, 0, size * sizeof *moments);
    double squares = 0;
    for (uint32_t source = 0; source < regression->count; source++) {
        const double gap = isnan(y[source]) ? 0 : y[source] - mean;
        squares += gap * gap;
        for (size_t i = 0; gap != 0 && i < size; i++) {
            moments[i] += gap * regression->x[source * size + i];
        }
    }
    double error = known > 1 ? squares * known / ((known - 1) * (known - 1)) : 0;
    double *slopes = &regression->work[size];
    for (uint32_t penalty = 0; squares > 0 && penalty < PENALTIES; penalty++) {
        const double left = known - 1 - regression->freedom[penalty];
        const double rest = fmax(squares - solve(regression, penalty, moments, slopes), 0);
        if (left >= 1 && rest * known / (left * left) < error) {
            error = rest * known / (left * left);
            memcpy(&fit[1], slopes, size * sizeof *slopes);
        }
    }
    return error;
}

/* Ridge regression on the sources' features, for many responses in turn. Each response takes the
 * penalty that generalised cross-validation favours, so features that say nothing of it drop out.
 */
#pragma once

#include "learn/rivals/sources.h"

/* A column for each label and each numeric feature, centred and scaled. Missing is the centre. */
typedef struct ppr_design {
    uint32_t columns;
    double *centre;
    double *scale;
} ppr_design;

typedef struct ppr_regression {
    ppr_design design;
    uint32_t count;
    double *x;       /* At source * columns + column. */
    double *inverse; /* (X'X + λI)⁻¹ for each penalty. */
    double *freedom; /* The degrees of freedom that each uses up. */
    double *work;
} ppr_regression;

/* Finds the design in the store. */
[[nodiscard]] ppr_status ppr_design_open(const ppr_agent *agent, ppr_design *design);

/* Writes a task's value for each column. */
void ppr_design_row(const ppr_agent *agent, const ppr_design *design, const double *features,
                    double *row);

/* In `build`: puts the design into the store, and the rest into scratch memory. */
[[nodiscard]] ppr_status ppr_regression_prepare(const ppr_agent *agent, const ppr_usable *sources,
                                                ppr_regression *regression);

/* Fits a value for each source, NaN where unknown. It writes the intercept (NaN if none is known)
 * and then a slope for each column, and returns the variance of a new task about its prediction. */
double ppr_regression_fit(const ppr_regression *regression, const double *y, double *fit);

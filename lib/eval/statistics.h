/* Means and their confidence intervals. */
#pragma once

#include <stdint.h>

/* A running mean (Welford). A zeroed struct is empty. */
typedef struct ppr_sample {
    uint64_t count;
    double mean;
    double squares;
} ppr_sample;

void ppr_sample_add(ppr_sample *sample, double value);

/* The half-width of Student's 95% interval for the mean; NaN with fewer than two values. */
double ppr_sample_ci95(const ppr_sample *sample);

/* The 97.5th percentile of Student's t, to five figures. */
double ppr_student_975(uint64_t freedom);

/* The insides of an experiment: every episode's figures, from which all summaries follow. */
#pragma once

#include "base/handle.h"

#include <ppr/experiment.h>

typedef struct ppr_results {
    const char *method;
    double *measures[2]; /* For each ppr_measure, at run * episodes + episode. */
    uint64_t *steps;     /* For each run. */
    double seconds;
    double build_seconds;
} ppr_results;

struct ppr_experiment {
    ppr_handle handle;
    ppr_experiment_options options;
    uint32_t methods;
    ppr_results *results;
    double *best_return; /* For each run's target; NaN if it has no table. */
    double *random_return;
};

/* The insides of an experiment: every episode's figures, from which all summaries follow. */
#pragma once

#include "base/handle.h"

#include <ppr/experiment.h>

typedef struct ppr_results {
    const char *method;
    uint64_t library;    /* The hash of its library. */
    double *measures[2]; /* For each ppr_measure, at run * episodes + episode. */
    uint64_t *steps;     /* For each run. */
    double seconds;
    double build_seconds;
} ppr_results;

struct ppr_experiment {
    ppr_handle handle;
    /* `part_runs` is how many runs it has. Its arrays count them from `first_run`. */
    ppr_experiment_options options;
    uint64_t targets; /* A hash of them. */
    uint32_t methods;
    ppr_results *results;
    double *best_return; /* For each run's target; NaN if it has no table. */
    double *random_return;
};

/* Checks the options, and takes the arrays that they and the number of methods call for. */
[[nodiscard]] ppr_status ppr_experiment_make_room(ppr_experiment *experiment);

/* A hash of the features and models of the first `count` tasks. */
uint64_t ppr_targets_hash(const ppr_tasks *targets, uint32_t count);

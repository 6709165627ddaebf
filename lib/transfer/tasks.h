/* The insides of a task set. */
#pragma once

#include "mdp/population.h"

#include <ppr/partitions.h>

typedef struct ppr_steps {
    size_t rows;
    uint32_t *state;
    uint32_t *action;
    double *reward;
    uint32_t *next_state;
    int32_t *ending;
    double *probability; /* Null until one is given. */
} ppr_steps;

/* What a task was given. Any of it may be absent. */
typedef struct ppr_task {
    uint32_t *policy;
    double *q;
    const ppr_domain *model;
    ppr_steps log;
    ppr_experience counts; /* Steps that came already counted, from a learner. */
} ppr_task;

/* What is worked out from that when first asked for, and dropped on any change. */
typedef struct ppr_derived {
    ppr_pool pool;
    const ppr_experience **experience; /* Null until counted. */
    ppr_population population;
    const uint32_t **policy; /* Null until solved. */
    const double **q;
} ppr_derived;

struct ppr_tasks {
    ppr_handle handle;
    const ppr_domain *domain;
    const ppr_variables *variables;
    const ppr_partitions *expert;
    ppr_names names;
    ppr_task *items;
    double *features;
    ppr_derived derived;
};

/* Fails unless `task` is one of the set's. */
[[nodiscard]] ppr_status ppr_tasks_check(const ppr_tasks *tasks, uint32_t task);

/* Fails unless `tasks` was made with `ctx`: it is mutable, and leaves its messages there. */
[[nodiscard]] ppr_status ppr_tasks_check_owner(ppr_context *ctx, const char *role,
                                               const ppr_tasks *tasks);

/* Fails with PPR_ERROR_MISMATCH unless the task set has these definitions. */
[[nodiscard]] ppr_status ppr_tasks_match(ppr_context *ctx, const ppr_tasks *tasks,
                                         const ppr_domain *domain, const ppr_variables *variables);

/* Drops what was derived. Every change calls it. */
void ppr_tasks_changed(ppr_tasks *tasks);

/* Adds a task with these Q-values or counts, either of which may be null, or else adds nothing. */
[[nodiscard]] ppr_status ppr_tasks_add_known(ppr_tasks *tasks, const char *name,
                                             const double *features, const double *q,
                                             const ppr_experience *counts, uint32_t *task);

/* Counts the logs and fits `derived.population`, unless that is done. */
[[nodiscard]] ppr_status ppr_tasks_count_logs(ppr_tasks *tasks);

/* The best of the actions whose values are not NaN, the first of any that tie but for rounding;
 * PPR_NONE if there is none, or if several are known and all are alike. */
uint32_t ppr_best_action(const double *q, uint32_t actions);

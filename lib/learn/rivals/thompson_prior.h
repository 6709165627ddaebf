/* What hierarchical Thompson sampling keeps of the sources: nothing of any one of them. */
#pragma once

#include "learn/rivals/models.h"
#include "learn/rivals/regression.h"

typedef struct ppr_thompson_prior {
    ppr_design design;
    ppr_models rows;
    double *chance; /* The pooled dynamics, for each row. */
    /* For each pair: */
    double *fit;      /* The mean reward's intercept, NaN if no source has one, and slopes. */
    double *variance; /* Of a task's mean reward about that. */
    double *scatter;  /* Of one reward about the mean, as far as the successor decides it. */
    double *firmness; /* How many of the task's own steps weigh as much as the pooled dynamics. */
    uint32_t *order;  /* For sweeping the states. */
    bool loops;
} ppr_thompson_prior;

[[nodiscard]] ppr_status ppr_thompson_build(const ppr_agent *agent, ppr_tasks *sources);

/* Fills in ppr_agent::shared. */
[[nodiscard]] ppr_status ppr_thompson_open(const ppr_agent *agent);

/* A trial's log on its way into a task set. trial_rows.c reads the file into the arrays below, and
 * trial.c cuts them into episodes. */
#pragma once

#include "io/people.h"

typedef struct ppr_trial {
    ppr_pool pool;
    ppr_csv_options options;
    ppr_csv_trial plan;
    ppr_sheet sheet;
    ppr_people people;
    ppr_variables *variables;
    ppr_names actions;

    uint32_t *ranking; /* The people, in the order of their ids. */
    ppr_groups turns;  /* By rank, each person's rows in order. */

    /* For each row of the file. */
    uint32_t *state;
    uint32_t *action; /* PPR_NONE if the row is left out. */
    double *reward;
    double *probability; /* Null if there is none. */
    double *order;       /* Likewise. */
    uint32_t *episode;   /* Likewise. */
} ppr_trial;

/* Fills in everything after `plan`. */
[[nodiscard]] ppr_status ppr_trial_read_rows(ppr_trial *trial);

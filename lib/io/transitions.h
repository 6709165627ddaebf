/* A table of transitions, alone or as part of a family. */
#pragma once

#include "io/people.h"

/* Zero it, set the sheet's path and context, and clear the sheet's pool, which holds it all. */
typedef struct ppr_transitions {
    ppr_sheet sheet;
    ppr_column *state_column;
    ppr_column *action_column;
    ppr_column *next_column;
    ppr_column *probability_column;
    ppr_column *reward_column;
    ppr_column *task_column;
    ppr_labels states;
    ppr_labels actions;
    uint32_t *state;
    uint32_t *action;
    uint32_t *next;
    double *probability;
    double *reward;     /* Null if there is no such column. */
    ppr_groups by_task; /* The shared rows come last. */
    uint32_t tasks;
} ppr_transitions;

/* Reads and checks the table. With no `tasks` it must have rewards, and rows of no task. */
[[nodiscard]] ppr_status ppr_transitions_read(ppr_transitions *table, ppr_labels *tasks);

/* Sets a model's table to the rows of one task, or to the shared rows for `table->tasks`. */
[[nodiscard]] ppr_status ppr_transitions_model(const ppr_transitions *table, uint32_t task,
                                               ppr_pool *pool, ppr_model *model);

/* Makes the domain of the shared rows, which allows whatever any task has rows for. `starts` may be
 * null. */
[[nodiscard]] ppr_status ppr_transitions_domain(ppr_transitions *table,
                                                const ppr_domain_options *theirs,
                                                const double *starts, ppr_domain **domain);

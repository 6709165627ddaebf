/* The jobs that scale.c measures. Each runs in a process of its own, which frees what it leaves. */
#pragma once

#include "bench.h"

/* Does one job at some size. `method` is null for the default, or where none is used. */
typedef void job(uint32_t size, const char *method);

/* Times the statement that follows, again and again if it is quick. The least time counts. */
#define TIMED while (timing())
bool timing(void);

/* For a job whose loop is its own: counts as the library's progress callback does. */
void report_progress(void);

/* Has the time reported for each of this many things, in place of the whole. */
void count_each(double things);

/* A path in a folder that is removed after the job. */
const char *scratch_file(void);

/* scale_inputs.c */

/* Grid-CTP people on a square map of about `states` cells, a twentieth of which are facilities. */
ppr_tasks *people(uint32_t states, uint32_t count);

/* Solves every task, and returns them. */
ppr_tasks *solved(ppr_tasks *tasks);

/* Live people, with numeric features and nothing else known yet. */
ppr_tasks *live_people(uint32_t states, uint32_t actions, uint32_t features, uint32_t count);

/* Gives each task a log of this many random steps, and returns them. */
ppr_tasks *with_logs(ppr_tasks *tasks, uint32_t rows);

/* Writes a trial's log to scratch_file(), and reads it: 1,000 rows for each person, who has four
 * features, with 140 states and two actions. */
void write_trial(uint32_t rows);
ppr_tasks *read_trial(void);

/* A ring of states with four actions, as a simulator or as a table. */
ppr_domain *ring(uint32_t states, bool simulated);

/* scale_jobs.c */
job library_by_sources, library_by_states, steps_by_states;
job simulator_steps, table_from_callback, solving_sources, solving_logs, partitioning, experiment;
job similarity_of_models, similarity_of_experience, change_detection;
job csv_trial, csv_domain, evaluation;
job saving_library, loading_library, saving_learner, loading_learner, saving_tasks, loading_tasks;
job large_library, large_log, many_learners;
job most_states, most_actions, most_tasks, most_features, most_steps;

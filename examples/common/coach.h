/* The sections of a report on a trial, in words for a human coach. */
#pragma once

#include "cli.h"

#include <ppr/evaluation.h>

typedef struct coach_report {
    ppr_context *context;
    const ppr_csv_trial *trial; /* For the names of its columns. */
    ppr_tasks *sources;
    const ppr_partitions *partitions; /* Learned from the sources, to be read. */
    const char *newcomer;             /* The id that was held out, or null. */
} coach_report;

ppr_variable coach_variable(const ppr_variables *variables, uint32_t index);

/* How much data there is, and how its numbers were cut into bins. */
void coach_print_data(const coach_report *report, uint64_t left_out);

/* In each state, what each action did to the next reward, and how sure that is. */
void coach_print_effects(const coach_report *report);

/* The partitions and their trees. They are also written to `folder`, unless it is null. */
void coach_print_partitions(const coach_report *report, const char *folder);

/* What a new learner would favour for someone with these features, which may be null. It says
 * where that is not what the trees say. */
void coach_print_policy(const coach_report *report, const ppr_library *library,
                        const double *features);

/* Whether such advice would help, or with no evaluation, how to get one. */
void coach_print_evaluation(const coach_report *report, const ppr_evaluation *evaluation);

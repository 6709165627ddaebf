/* What the programs that run experiments share: their flags, their table and their files. */
#pragma once

#include "cli.h"

typedef struct arena {
    const char *methods;
    const char *sources;
    const char *out;
    ppr_experiment_options options;
    uint32_t threads;
    bool list_methods;
} arena;

/* The defaults, with results going to results/NAME. */
arena arena_defaults(const char *name, const char *methods);

/* Entries for a program's list of flags. */
/* clang-format off */
#define ARENA_FLAGS(a)                                                                             \
    {"methods", "A,B", "Methods, with any parameters: ppr:height=2", .text = &(a).methods},        \
    {"episodes", "K", "Episodes in each run", .count = &(a).options.episodes},                     \
    {"runs", "N", "Runs of each method, taking the targets in turn", .count = &(a).options.runs},  \
    {"seed", "N", "All randomness comes from it", .big = &(a).options.seed},                       \
    {"threads", "N", "Default: one for each core", .count = &(a).threads},                         \
    {"out", "DIR", "Where the tables and pictures go", .text = &(a).out},                          \
    {"list-methods", nullptr, "Show the methods and their parameters", .on = &(a).list_methods}
/* clang-format on */

/* Makes the context, once the flags are read; or lists the methods and exits. */
ppr_context *arena_start(const arena *self);

/* Replaces *sources by as much of them as --sources (model, q, policy or logs:N) gives. */
void arena_limit_sources(const arena *self, ppr_tasks **sources);

/* Runs the methods, prints the table, and writes the CSV files and the learning curves. The caller
 * frees the results. */
ppr_experiment *arena_run(const arena *self, ppr_context *context, ppr_tasks *sources,
                          ppr_tasks *targets);

/* Writes a gnuplot script to folder/NAME.gp, and runs it there to make NAME.png if gnuplot is
 * installed. Scripts are fixed text that reads CSV files, so no user's word is ever a command. */
void arena_plot(const char *folder, const char *name, const char *script);

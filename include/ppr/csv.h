/** @file
 *  Reading CSV files. */
#ifndef PPR_CSV_H
#define PPR_CSV_H

#include <ppr/tasks.h>
#include <ppr/tree.h>

PPR_BEGIN_DECLS

/** @defgroup csv_api CSV files
 *  Domains, task sets and trees from tables as people save them.
 *
 *  The formats, and the spellings that are accepted, are in @ref csv. Every reader fails with
 *  @ref PPR_ERROR_FILE if it cannot read a file; with @ref PPR_ERROR_FORMAT, naming the file, line
 *  and column, for what is in one; and with @ref PPR_ERROR_UNSUPPORTED in a build without CSV. The
 *  caller frees the handles that it makes.
 *  @{ */

/** Reads a table of `state`, `action`, `next_state`, `probability` and `reward`.
 *
 *  @p options gives the discount, horizon and noise, and leaves the rest unset; it may be NULL.
 *  Episodes start in the first row's state.
 *  @cost Linear in the file and in states × actions. */
PPR_API ppr_status ppr_csv_read_domain(ppr_context *context, const char *path,
                                       const ppr_domain_options *options, ppr_domain **domain);

/** Reads a folder that describes a family of tasks, and gives each task its model.
 *
 *  @p options is as for ppr_csv_read_domain(). Either set may come back empty. They share their
 *  features and their domain, which has the definitions alone.
 *  @cost Linear in the files, and in the table of transitions for each task. */
PPR_API ppr_status ppr_csv_read_family(ppr_context *context, const char *folder,
                                       const ppr_domain_options *options, ppr_tasks **sources,
                                       ppr_tasks **targets);

/** Writes what ppr_domain_solve() found as CSV: `state`, `action` and `value`. A terminal state's
 *  action is empty. It works in a build without CSV too. See @ref buffers. */
PPR_API ppr_status ppr_csv_write_solution(ppr_context *context, const ppr_domain *domain,
                                          const double *values, const uint32_t *policy,
                                          char *buffer, size_t capacity, size_t *needed);

/** Where the people and their features are. */
typedef struct ppr_csv_options {
    size_t size; /**< Set by ppr_csv_options_init(). */
    /** A file with a row for each person. Default: NULL, for features that are columns of the main
     *  file. */
    const char *people;
    const char *id; /**< The column that names the person, in both files. Default: `task`. */
    /** The columns of features. Default: NULL, for all the other columns of `people`, or of a
     *  tree's table. */
    const char *const *features;
    const char *const *nominal; /**< Columns whose numbers are codes. */
    void *user;                 /**< Passed to `note`. */
    /** Told of each row of a log that is left out, and of a stray word that makes text of a column
     *  of numbers in a tree's table. The message names the place. Any status but @ref PPR_OK stops
     *  the call. Default: NULL, which makes these errors, so that nothing is lost unseen. */
    ppr_status (*note)(void *user, uint64_t line, const char *message);
    uint32_t feature_count; /**< How many `features`; 0 of them asks for none. */
    uint32_t nominal_count; /**< How many `nominal`; 0 only if that is NULL. */
} ppr_csv_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_csv_options_init(ppr_csv_options *options, size_t size);

/** Fits C4.5 to a table, to predict @p class_column.
 *
 *  @p options, whose `people` and `id` are not used, and @p tree_options may be NULL. @p correct,
 *  unless NULL, is set to the number of rows that the tree classifies rightly. */
PPR_API ppr_status ppr_csv_fit_tree(ppr_context *context, const char *path,
                                    const char *class_column, const ppr_csv_options *options,
                                    const ppr_tree_options *tree_options, ppr_tree **tree,
                                    uint64_t *correct);

/** Reads sources of @p domain from a table of person, `state` and `action`: policies, or Q-values
 *  if it also has a `value` column. @p options may be NULL.
 *  @cost Linear in the files and in people × states × actions. */
PPR_API ppr_status ppr_csv_read_sources(ppr_context *context, const char *path,
                                        const ppr_csv_options *options, const ppr_domain *domain,
                                        ppr_tasks **sources);

/** What a logged probability is the chance of. */
enum ppr_chance_of {
    PPR_CHANCE_UNSTATED = 0,  /**< No probability is given. */
    PPR_CHANCE_OF_ACTION = 1, /**< The action that was taken. */
    PPR_CHANCE_OF_NUDGE = 2   /**< The one action that is not the idle one. */
};

/** What the columns of a trial's log mean. Only `action` and `reward` must be set. */
typedef struct ppr_csv_trial {
    size_t size;              /**< Set by ppr_csv_trial_init(). */
    const char *action;       /**< The column of actions taken. */
    const char *reward;       /**< The column of rewards. */
    const char *const *state; /**< The columns that make up a state. */
    /** Definitions to use for the state columns of the same names, such as an earlier library's,
     *  in place of labels and bins found from this log. */
    const ppr_variables *variables;
    /** The column of numbers, dates or times that orders a person's rows. Default: the file's
     *  order. */
    const char *order;
    /** The column that is 0 where only `idle` was allowed. It becomes the first state variable. */
    const char *available;
    const char *idle;        /**< The action that leaves the person alone. It becomes action 0. */
    const char *episode;     /**< A column whose runs of equal values are episodes. */
    const char *probability; /**< The column of probabilities. */
    /** The probability in every row, in place of a column. Default: NaN, for none. */
    double constant_probability;
    /** A longer step in `order` ends the episode; for dates and times, in seconds. Default:
     *  infinity. */
    double max_gap;
    double discount;         /**< From 0 to 1. Default: 0.95. */
    uint32_t episode_length; /**< Most rows in an episode. Default: 0, for no limit. */
    uint32_t state_count;    /**< How many `state`; 0 only if that is NULL. */
    uint32_t bins;           /**< Most bins for a numeric state column, from 2. Default: 4. */
    int32_t chance_of;       /**< A @ref ppr_chance_of. It must be stated with a probability. */
} ppr_csv_trial;

/** Fills in the defaults. Pass `sizeof *trial` as @p size. */
PPR_API void ppr_csv_trial_init(ppr_csv_trial *trial, size_t size);

/** Reads a trial's log into a task for each person, in the order of their ids. The task set has
 *  the domain and the features. A person with no rows is a task of which nothing is known.
 *  @cost Linear in the files, and n log n in a person's rows if they are out of order. Only the
 *  columns that are named are held in memory. */
PPR_API ppr_status ppr_csv_read_trial(ppr_context *context, const char *path,
                                      const ppr_csv_options *options, const ppr_csv_trial *trial,
                                      ppr_tasks **tasks);

/** @} */

PPR_END_DECLS
#endif

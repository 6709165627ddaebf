/** @file
 *  Experiments: methods × targets × runs. */
#ifndef PPR_EXPERIMENT_H
#define PPR_EXPERIMENT_H

#include <ppr/tasks.h>

PPR_BEGIN_DECLS

/** @defgroup experiment Experiments
 *  A fair, repeatable comparison of methods.
 *
 *  Run *i* of every method is a new learner on target *i* modulo their number, with the same random
 *  stream for the world. Returns are discounted from γ⁰. Intervals are Student's 95% half-widths
 *  over runs, and NaN with a single run.
 *
 *  To go past one machine, give each process the same arguments but for `first_run` and
 *  `part_runs`, bring the parts together as bytes or files, and call ppr_experiment_merge(). A part
 *  can be read like any experiment, and reports its own runs.
 *  @{ */

/** An experiment's results. They are read-only, and may be shared by threads and contexts. */
typedef struct ppr_experiment ppr_experiment;

/** How much to run. */
typedef struct ppr_experiment_options {
    size_t size;   /**< Set by ppr_experiment_options_init(). */
    uint64_t seed; /**< All randomness comes from it. Default: 1. */
    /** The threshold is met when a method has closed this share of the gap from acting at random to
     *  the optimum. Default: 0.8. */
    double threshold;
    uint32_t episodes;  /**< Episodes in each run. Default: 30. */
    uint32_t runs;      /**< Runs of each method, in all. Default: 100. */
    uint32_t first_run; /**< The first of them to make here, from 0. Default: 0. */
    uint32_t part_runs; /**< Most runs to make here. Default: UINT32_MAX, for all that follow. */
} ppr_experiment_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_experiment_options_init(ppr_experiment_options *options, size_t size);

/** One method's results. Whatever needs the optimum is NaN if a target is only a simulator. */
typedef struct ppr_summary {
    size_t size;             /**< Set by ppr_summary_init(). */
    const char *method;      /**< As it was given. The experiment owns the text. */
    double mean_return;      /**< The mean return of an episode: W of the paper's Equation 1. */
    double mean_return_ci95; /**< Its interval. */
    double optimal_return;   /**< The best expected return within the horizon. */
    /** The mean over episodes of the discounted sum of V*(s) − Q*(s, a), for the steps that remain.
     *  It has the same expectation as the optimum less the return, and far less noise. */
    double regret;
    double regret_ci95; /**< Its interval. */
    /** By how much the first episode's expected return beats acting at random. */
    double jump_start;
    /** The first episode, from 1, whose mean regret meets the threshold; NaN if none does. */
    double episodes_to_threshold;
    double seconds;       /**< The wall time of its runs. */
    double build_seconds; /**< The wall time of building its library. */
    uint64_t steps;       /**< The steps of all its runs. */
} ppr_summary;

/** Prepares @p summary to be filled. Pass `sizeof *summary` as @p size. */
PPR_API void ppr_summary_init(ppr_summary *summary, size_t size);

/** One method's results less another's, paired run by run. */
typedef struct ppr_difference {
    size_t size;             /**< Set by ppr_difference_init(). */
    double mean_return;      /**< The difference in mean return. */
    double mean_return_ci95; /**< Its interval. */
    double regret;           /**< The difference in regret. */
    double regret_ci95;      /**< Its interval. */
} ppr_difference;

/** Prepares @p difference to be filled. Pass `sizeof *difference` as @p size. */
PPR_API void ppr_difference_init(ppr_difference *difference, size_t size);

/** Builds a library from @p sources for each of @p count methods, and runs it on @p targets.
 *
 *  Each target needs a model, of which the methods see nothing; they get its features alone.
 *  @p options may be NULL, and a NULL method is the default.
 *  @errors As ppr_library_build() and ppr_learner_run(), naming the method and the target.
 *  @cost Memory for two numbers per method, run and episode, and for each thread a target's value
 *  at every state and step of the horizon. */
PPR_API ppr_status ppr_experiment_run(ppr_context *context, ppr_tasks *sources, ppr_tasks *targets,
                                      const char *const *methods, uint32_t count,
                                      const ppr_experiment_options *options,
                                      ppr_experiment **experiment);

/** Joins @p count parts, in any order, into the whole experiment. Every figure but the times has
 *  the bits that one call would have given; the times are summed. The parts are left as they were.
 *  @errors @ref PPR_ERROR_MISMATCH if the parts differ in their options, methods, libraries or
 *  targets (but the workings of a simulator cannot be compared); @ref PPR_ERROR_INVALID, naming the
 *  run, unless each run is in exactly one part. */
PPR_API ppr_status ppr_experiment_merge(ppr_context *context, ppr_experiment *const *parts,
                                        uint32_t count, ppr_experiment **whole);

/** Saves an experiment, or a part, to a file. This and the next three are as in @ref save. */
PPR_API ppr_status ppr_experiment_save(ppr_context *context, const ppr_experiment *experiment,
                                       const char *path);

/** Loads an experiment from a file. */
PPR_API ppr_status ppr_experiment_load(ppr_context *context, const char *path,
                                       ppr_experiment **experiment);

/** Saves an experiment to a buffer. */
PPR_API ppr_status ppr_experiment_to_bytes(ppr_context *context, const ppr_experiment *experiment,
                                           void *buffer, size_t capacity, size_t *needed);

/** Loads an experiment from a buffer. */
PPR_API ppr_status ppr_experiment_from_bytes(ppr_context *context, const void *bytes, size_t length,
                                             ppr_experiment **experiment);

/** Lets go of an experiment. */
PPR_API void ppr_experiment_free(ppr_experiment *experiment);

/** How many methods were run. */
PPR_API uint32_t ppr_experiment_methods(const ppr_experiment *experiment);

/** How many episodes each run had. */
PPR_API uint32_t ppr_experiment_episodes(const ppr_experiment *experiment);

/** Reports the results of the method at index @p method. */
PPR_API ppr_status ppr_experiment_summary(ppr_context *context, const ppr_experiment *experiment,
                                          uint32_t method, ppr_summary *summary);

/** Reports the results of @p method less those of @p other. */
PPR_API ppr_status ppr_experiment_difference(ppr_context *context, const ppr_experiment *experiment,
                                             uint32_t method, uint32_t other,
                                             ppr_difference *difference);

/** What a learning curve shows. */
enum ppr_measure {
    PPR_MEASURE_RETURN = 0, /**< Each episode's return. */
    PPR_MEASURE_REGRET = 1  /**< Each episode's regret. */
};

/** Writes a learning curve: the mean over runs of a @ref ppr_measure, and its interval. Each array
 *  may be NULL, or has an item for each episode. */
PPR_API ppr_status ppr_experiment_curve(ppr_context *context, const ppr_experiment *experiment,
                                        uint32_t method, int32_t measure, double *means,
                                        double *ci95);

/** The tables of an experiment; their columns are in @ref programs. */
enum ppr_experiment_table {
    PPR_TABLE_SUMMARY = 0,    /**< A row for each method. */
    PPR_TABLE_CURVES = 1,     /**< A row for each method and episode. */
    PPR_TABLE_DIFFERENCES = 2 /**< A row for each pair of methods. */
};

/** Writes a @ref ppr_experiment_table as CSV. See @ref buffers. */
PPR_API ppr_status ppr_experiment_csv(ppr_context *context, const ppr_experiment *experiment,
                                      int32_t table, char *buffer, size_t capacity, size_t *needed);

/** @} */

PPR_END_DECLS
#endif

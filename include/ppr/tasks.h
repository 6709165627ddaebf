/** @file
 *  Task sets: the sources to learn from and the targets to test on. */
#ifndef PPR_TASKS_H
#define PPR_TASKS_H

#include <ppr/experience.h>

PPR_BEGIN_DECLS

/** @defgroup tasks Task sets
 *  Tasks of one domain, each with its features and whatever is known of it.
 *
 *  What is known may be a policy, Q-values, a model or logged steps, and may cover only some
 *  states. The task set works out the rest where it can, when first asked: Q-values from a model,
 *  a model from a log, a policy from Q-values.
 *  @{ */

/** A task set. It is mutable, and belongs to its context's thread. */
typedef struct ppr_tasks ppr_tasks;

/** A partition set; see @ref partitions. */
typedef struct ppr_partitions ppr_partitions;

/** What may be known of a task. */
enum ppr_knowledge {
    PPR_KNOWS_POLICY = 1, /**< An action for each state. */
    PPR_KNOWS_VALUES = 2, /**< Q-values. */
    PPR_KNOWS_MODEL = 4,  /**< A table of dynamics and rewards, or a simulator. */
    PPR_KNOWS_LOG = 8     /**< Steps that were taken. */
};

/** Logged steps, as columns, in the order in which they happened. */
typedef struct ppr_log {
    size_t size;            /**< Set by ppr_log_init(). */
    uint64_t rows;          /**< How many steps. */
    const uint32_t *state;  /**< Where each step began. */
    const uint32_t *action; /**< The action taken. */
    const double *reward;   /**< The reward, or NaN where it is missing. */
    /** The successor, @ref PPR_END, or @ref PPR_NONE where it is not known. */
    const uint32_t *next_state;
    /** A @ref ppr_ending for each step, or NULL if all continue. */
    const int32_t *ending;
    /** The chance that the action taken had, or NaN where it is not known; or NULL. Only off-policy
     *  evaluation needs it. */
    const double *probability;
} ppr_log;

/** Makes @p log empty. Pass `sizeof *log` as @p size. */
PPR_API void ppr_log_init(ppr_log *log, size_t size);

/** Makes an empty task set. @p features is NULL if the tasks have none. */
PPR_API ppr_status ppr_tasks_new(ppr_context *context, const ppr_domain *domain,
                                 const ppr_variables *features, ppr_tasks **tasks);

/** Frees a task set. */
PPR_API void ppr_tasks_free(ppr_tasks *tasks);

/** Adds a task of which nothing is known yet, and sets @p task, unless NULL, to its index.
 *
 *  @p name is for messages, and may be NULL. @p features has a value for each feature, or is NULL
 *  if all are missing.
 *  @errors @ref PPR_ERROR_INVALID for a repeated name, an infinite number or a value that is no
 *  label's index. */
PPR_API ppr_status ppr_tasks_add(ppr_tasks *tasks, const char *name, const double *features,
                                 uint32_t *task);

/** Gives a task an action for each state, @ref PPR_NONE where it is not known. */
PPR_API ppr_status ppr_tasks_set_policy(ppr_tasks *tasks, uint32_t task, const uint32_t *policy);

/** Gives a task Q-values, at `state * actions + action`, NaN where they are not known. */
PPR_API ppr_status ppr_tasks_set_values(ppr_tasks *tasks, uint32_t task, const double *q);

/** Gives a task its model, usually from ppr_domain_vary().
 *  @errors @ref PPR_ERROR_MISMATCH unless it has the task set's states, actions and discount. */
PPR_API ppr_status ppr_tasks_set_model(ppr_tasks *tasks, uint32_t task, const ppr_domain *model);

/** Adds steps to the end of a task's log.
 *  @errors @ref PPR_ERROR_INVALID, naming the task and row, for a state or action out of range, an
 *  unavailable action or an infinite reward. No row is added then. */
PPR_API ppr_status ppr_tasks_add_log(ppr_tasks *tasks, uint32_t task, const ppr_log *log);

/** Has methods use an expert's partitions and trees in place of learning their own. NULL takes them
 *  away.
 *
 *  Every action at a leaf becomes advice, also in text that was printed and not edited, so keep
 *  only the groups that the expert stands behind.
 *  @errors @ref PPR_ERROR_MISMATCH unless they have the task set's definitions. */
PPR_API ppr_status ppr_tasks_set_expert(ppr_tasks *tasks, const ppr_partitions *partitions);

/** Makes a task set of the @p count tasks at @p indices, in that order, as to hold some out. */
PPR_API ppr_status ppr_tasks_select(ppr_tasks *tasks, const uint32_t *indices, uint32_t count,
                                    ppr_tasks **selection);

/** Makes a copy of a task set that has one kind of knowledge alone, worked out from what is known.
 *
 *  @p knowledge is a @ref ppr_knowledge. A log is drawn from each task's model: @p episodes
 *  episodes of uniformly random actions, from @p seed. The copy's domain has no dynamics.
 *  @errors @ref PPR_ERROR_UNSUPPORTED, naming the task, where too little is known.
 *  @cost As ppr_tasks_policy() for a policy or Q-values, and linear in the steps for a log. */
PPR_API ppr_status ppr_tasks_reduce(ppr_tasks *tasks, uint32_t knowledge, uint64_t episodes,
                                    uint64_t seed, ppr_tasks **reduced);

/** How many tasks there are. */
PPR_API uint32_t ppr_tasks_count(const ppr_tasks *tasks);

/** The domain. The task set owns it. */
PPR_API const ppr_domain *ppr_tasks_domain(const ppr_tasks *tasks);

/** The features' definitions, perhaps an empty list. The task set owns them. */
PPR_API const ppr_variables *ppr_tasks_variables(const ppr_tasks *tasks);

/** What ppr_tasks_set_expert() gave, or NULL. */
PPR_API const ppr_partitions *ppr_tasks_expert(const ppr_tasks *tasks);

/** A task's name, or `#` and its index if it has none; NULL if out of range. */
PPR_API const char *ppr_tasks_name(const ppr_tasks *tasks, uint32_t task);

/** The task called @p name, or @ref PPR_NONE. */
PPR_API uint32_t ppr_tasks_find(const ppr_tasks *tasks, const char *name);

/** A task's features; NULL if out of range. Valid until the task set changes. */
PPR_API const double *ppr_tasks_features(const ppr_tasks *tasks, uint32_t task);

/** What a task was given, as a sum of @ref ppr_knowledge. */
PPR_API uint32_t ppr_tasks_knowledge(const ppr_tasks *tasks, uint32_t task);

/** Points @p policy at a task's action for each state, @ref PPR_NONE where it casts no vote.
 *
 *  A policy that was given is used as it is. Otherwise it is the best action by
 *  ppr_tasks_values(). Where only a log is known, a tie, or a state in which the task tried fewer
 *  than two actions, casts no vote. Valid until the task set changes.
 *  @cost The first call after a change solves every task, on the context's threads. */
PPR_API ppr_status ppr_tasks_policy(ppr_tasks *tasks, uint32_t task, const uint32_t **policy);

/** Points @p q at a task's Q-values, NaN where unknown, or at NULL if none can be worked out.
 *
 *  They are the ones given, or else those of ppr_tasks_model(); from a log, only in the states
 *  that the task saw. Valid until the task set changes.
 *  @cost As ppr_tasks_policy(). */
PPR_API ppr_status ppr_tasks_values(ppr_tasks *tasks, uint32_t task, const double **q);

/** Sets @p model to the model that a task was given, or else to one estimated from its log and
 *  shrunk towards all the logs pooled, or else to NULL. Free it with ppr_domain_free().
 *  @cost From a log, linear in the pooled model's rows, after counting every log once. */
PPR_API ppr_status ppr_tasks_model(ppr_tasks *tasks, uint32_t task, ppr_domain **model);

/** Points @p experience at the counts of a task's log, or at NULL if it has none. Valid until the
 *  task set changes. */
PPR_API ppr_status ppr_tasks_experience(ppr_tasks *tasks, uint32_t task,
                                        const ppr_experience **experience);

/** Points the columns of @p log at a task's logged steps. Valid until the task set changes. */
PPR_API ppr_status ppr_tasks_log(const ppr_tasks *tasks, uint32_t task, ppr_log *log);

/** @} */

PPR_END_DECLS
#endif

/** @file
 *  Learners: one agent on one task. */
#ifndef PPR_LEARNER_H
#define PPR_LEARNER_H

#include <ppr/library.h>

PPR_BEGIN_DECLS

/** @defgroup learner Learners
 *  One agent on one task, running its library's method.
 *
 *  The caller may own the loop:
 *  @code
 *  ppr_learner_begin_episode(learner);
 *  ppr_learner_act(learner, state, NULL, &decision);
 *  // ... the world answers: fill in the outcome ...
 *  ppr_learner_observe(learner, &outcome);
 *  @endcode
 *  or hand a simulated world to ppr_learner_run().
 *  @{ */

/** A learner. It is mutable, and belongs to its context's thread. */
typedef struct ppr_learner ppr_learner;

/** Why an action was taken. */
enum ppr_reason {
    PPR_REASON_OWN = 0,         /**< The learner's own policy chose it. */
    PPR_REASON_EXPERT = 1,      /**< A source or an expert advised it. */
    PPR_REASON_EXPLORATION = 2, /**< It was drawn at random. */
    PPR_REASON_FORCED = 3,      /**< A mask, the budget, the floor or the ceiling made it so. */
    PPR_REASON_HUMAN = 4        /**< It was given to ppr_learner_record(). */
};

/** An action, and what an audit needs to know of it. */
typedef struct ppr_decision {
    size_t size; /**< Set by ppr_decision_init(). */
    uint64_t id; /**< Counts this learner's decisions from 1. */
    /** The exact chance that the action had, given all that the learner had seen and drawn before;
     *  NaN if a human chose it. */
    double probability;
    uint32_t action; /**< The action to take. */
    int32_t reason;  /**< A @ref ppr_reason. */
} ppr_decision;

/** Prepares @p decision, once, to be filled. Pass `sizeof *decision` as @p size. */
PPR_API void ppr_decision_init(ppr_decision *decision, size_t size);

/** The parts of an outcome. */
enum ppr_part {
    PPR_PART_REWARD = 1,     /**< The reward. */
    PPR_PART_NEXT_STATE = 2, /**< The successor. */
    PPR_PART_ENDING = 4,     /**< The ending. */
    PPR_PART_ALL = 7         /**< All three. */
};

/** What followed a decision. */
typedef struct ppr_outcome {
    size_t size;   /**< Set by ppr_outcome_init(). */
    uint64_t id;   /**< The decision's id. */
    double reward; /**< Must be set to a finite number, or else be left out of `parts`. */
    /** The successor, or @ref PPR_END. Where this outcome ends the episode it may be left
     *  @ref PPR_NONE, for not known. */
    uint32_t next_state;
    int32_t ending;    /**< A @ref ppr_ending. Default: @ref PPR_CONTINUES. */
    uint32_t parts;    /**< Which fields are being reported. Default: @ref PPR_PART_ALL. */
    uint32_t reserved; /**< Must be 0. */
} ppr_outcome;

/** Fills in the defaults. Pass `sizeof *outcome` as @p size. */
PPR_API void ppr_outcome_init(ppr_outcome *outcome, size_t size);

/** The rules that a learner acts under, whatever its method. Every action but `idle_action` counts
 *  as a nudge. */
typedef struct ppr_learner_options {
    size_t size; /**< Set by ppr_learner_options_init(). */
    /** A cost for each action, in units of reward, taken off its value whenever the learner
     *  compares actions. Rewards are learned as they are reported. Default: NULL, for none. */
    const double *costs;
    double nudge_floor;   /**< Least total chance of a nudge, where one is allowed. Default: 0. */
    double nudge_ceiling; /**< Greatest total chance, where idling is allowed. Default: 1. */
    uint64_t budget;      /**< Most nudges in an episode. Default: UINT64_MAX. */
    /** The action that leaves the person alone. A floor, ceiling or budget needs it. Default:
     *  @ref PPR_NONE. */
    uint32_t idle_action;
    /** How many of the latest decisions can still take an outcome. An older one expires, and what
     *  did arrive of it is learned from. Default: 1,024; at most 2²⁴. */
    uint32_t window;
} ppr_learner_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_learner_options_init(ppr_learner_options *options, size_t size);

/** Where a learner's choice in a state comes from. */
typedef struct ppr_explanation {
    size_t size; /**< Set by ppr_explanation_init(). */
    /** How far it still trusts the task's features, from 0 to 1; NaN if the method never doubts or
     *  never uses them. */
    double feature_trust;
    /** How far it still trusts the sources at all, from 0 to 1; NaN likewise. */
    double source_trust;
    uint32_t partition; /**< The state's partition in the library, or @ref PPR_NONE. */
    uint32_t group;     /**< The leaf of its tree that the task is most in, or @ref PPR_NONE. */
} ppr_explanation;

/** Prepares @p explanation to be filled. Pass `sizeof *explanation` as @p size. */
PPR_API void ppr_explanation_init(ppr_explanation *explanation, size_t size);

/** Makes a learner for a task with these @p features, one for each of the library's, or NULL if all
 *  are missing.
 *  @errors @ref PPR_ERROR_INVALID for an infinite number or a value that is no label's index.
 *  @cost At least linear in states × actions. A method that plans makes its first plan here. */
PPR_API ppr_status ppr_learner_new(ppr_context *context, const ppr_library *library,
                                   const double *features, uint64_t seed, ppr_learner **learner);

/** Frees a learner. */
PPR_API void ppr_learner_free(ppr_learner *learner);

/** Replaces the rules that a learner acts under, at any time. NULL restores the defaults.
 *  @errors @ref PPR_ERROR_ORDER if a smaller window would drop a decision that is still open. */
PPR_API ppr_status ppr_learner_configure(ppr_learner *learner, const ppr_learner_options *options);

/** Reports the rules that a learner acts under, as for changing one of a loaded learner's and
 *  keeping the rest. The learner owns `costs`, until it is next configured. */
PPR_API ppr_status ppr_learner_rules(const ppr_learner *learner, ppr_learner_options *options);

/** Takes enough memory now that the next @p steps decisions and their outcomes allocate nothing. */
PPR_API ppr_status ppr_learner_reserve(ppr_learner *learner, uint64_t steps);

/** Starts an episode. Earlier episodes' decisions can still take their outcomes.
 *  @cost The method's: a draw for each partition in `ppr`, and often a new plan in the default. */
PPR_API ppr_status ppr_learner_begin_episode(ppr_learner *learner);

/** Draws an action for @p state.
 *
 *  @p available is NULL, or has a byte for each action that is 0 if it cannot be taken just now.
 *  The horizon is not enforced here, and only ppr_learner_begin_episode() renews the budget.
 *  @errors @ref PPR_ERROR_ORDER before the first episode begins, or after an outcome has ended the
 *  current one; @ref PPR_ERROR_INVALID if no action is allowed.
 *  @cost Linear in the actions, and the method's look one step ahead. */
PPR_API ppr_status ppr_learner_act(ppr_learner *learner, uint32_t state, const uint8_t *available,
                                   ppr_decision *decision);

/** Records an action that a human chose in place of the learner. It takes an outcome like any other
 *  decision, and a nudge counts against the budget, even where that is already spent. */
PPR_API ppr_status ppr_learner_record(ppr_learner *learner, uint32_t state, uint32_t action,
                                      ppr_decision *decision);

/** Reports all or part of what followed a decision, in any order and at any time within the window.
 *
 *  The learner learns from a decision once it has the reward, the ending and, unless that is
 *  terminal, the successor; at discount 0 too.
 *  @errors @ref PPR_ERROR_REPEATED if one of the parts has come before; @ref PPR_ERROR_EXPIRED if
 *  the decision has left the window; @ref PPR_ERROR_INVALID for an id never given out, a reward
 *  that is not finite or a state out of range.
 *  @cost The method's update, which now and then plans again; see @ref benchmarks. */
PPR_API ppr_status ppr_learner_observe(ppr_learner *learner, const ppr_outcome *outcome);

/** Plays whole episodes in @p world, which the method never sees into.
 *
 *  @p returns is NULL, or receives each episode's discounted return. With no horizon, an episode
 *  is cut off once the discount has shrunk rewards by 10⁻⁹. If the call fails, the learner keeps
 *  what it learned until then.
 *  @errors @ref PPR_ERROR_MISMATCH unless @p world has the library's states, actions and discount;
 *  @ref PPR_ERROR_LIMIT if, with no horizon, an episode passes 10⁷ steps.
 *  @cost A decision and an outcome for each step. */
PPR_API ppr_status ppr_learner_run(ppr_learner *learner, const ppr_domain *world, uint64_t episodes,
                                   double *returns);

/** Writes the chance that ppr_learner_act() would give each action now. It changes nothing.
 *  @errors As ppr_learner_act(). */
PPR_API ppr_status ppr_learner_distribution(ppr_learner *learner, uint32_t state,
                                            const uint8_t *available, double *probabilities);

/** Finds the action that the learner favours in @p state, exploration and its rules aside, or
 *  @ref PPR_NONE if it has no grounds to favour one. It needs no episode and changes nothing. */
PPR_API ppr_status ppr_learner_advise(ppr_learner *learner, uint32_t state, uint32_t *action);

/** Writes the learner's Q-value for each action in @p state, NaN where it has none. */
PPR_API ppr_status ppr_learner_values(ppr_learner *learner, uint32_t state, double *q);

/** Reports where the learner's choice in @p state comes from. */
PPR_API ppr_status ppr_learner_explain(ppr_learner *learner, uint32_t state,
                                       ppr_explanation *explanation);

/** Adds the learner's task to @p tasks as a source, finished or not, as ppr_tasks_add() would.
 *
 *  The source has the counts of the learner's steps if its method keeps them, and otherwise its
 *  Q-values. It is unknown in states that the learner never saw.
 *  @errors @ref PPR_ERROR_MISMATCH unless @p tasks has the library's definitions.
 *  @cost Linear in states × actions. */
PPR_API ppr_status ppr_learner_export(ppr_learner *learner, ppr_tasks *tasks, const char *name,
                                      uint32_t *task);

/** The learner's library. The learner keeps it alive. */
PPR_API const ppr_library *ppr_learner_library(const ppr_learner *learner);

/** How many decisions it has made, which is the id of the latest. */
PPR_API uint64_t ppr_learner_decisions(const ppr_learner *learner);

/** How many decisions within the window still wait for a part of their outcome. */
PPR_API uint32_t ppr_learner_pending(const ppr_learner *learner);

/** @} */

PPR_END_DECLS
#endif

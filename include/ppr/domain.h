/** @file
 *  Domains: states, actions and what is known of the dynamics. */
#ifndef PPR_DOMAIN_H
#define PPR_DOMAIN_H

#include <ppr/random.h>
#include <ppr/variables.h>

PPR_BEGIN_DECLS

/** @defgroup domain Domains
 *  A Markov decision process, or as much of one as is known.
 *
 *  A domain has definitions (states, actions, discount, horizon) and, unless it stands for live
 *  people, a model. One task's world is a variant of the domain: ppr_domain_vary() makes it, and
 *  shares whatever does not change.
 *  @{ */

/** A domain. It is read-only, and may be shared by threads and contexts. */
typedef struct ppr_domain ppr_domain;

/** As a successor: the episode ends, in no state in particular. */
#define PPR_END UINT32_C(0x80000000)

/** In a reward rule: any state, action or successor. */
#define PPR_ANY UINT32_C(0x80000001)

/** How a step left its episode. */
enum ppr_ending {
    PPR_CONTINUES = 0, /**< The episode goes on. */
    PPR_TERMINAL = 1,  /**< It is over, and nothing more could have been earned. */
    PPR_CUT_OFF = 2    /**< It was stopped, as at the horizon: the successor keeps its value. */
};

/** How simulated rewards are drawn around the model's. */
enum ppr_noise {
    PPR_NOISE_NONE = 0,      /**< They are exact. */
    PPR_NOISE_BERNOULLI = 1, /**< 1 with the model's reward as its chance, else 0. */
    PPR_NOISE_GAUSSIAN = 2   /**< Gaussian noise is added. */
};

/** What is known of a domain's dynamics. */
enum ppr_dynamics {
    PPR_DYNAMICS_UNKNOWN = 0,  /**< Nothing, as with live people. */
    PPR_DYNAMICS_TABLE = 1,    /**< Every probability: it can be solved and simulated. */
    PPR_DYNAMICS_SIMULATOR = 2 /**< It can only be simulated. */
};

/** A domain's definitions. Everything is copied. */
typedef struct ppr_domain_options {
    size_t size; /**< Set by ppr_domain_options_init(). */
    /** If given, a state is a combination of these variables' levels, the last varying fastest,
     *  and `states` may be left 0. */
    const ppr_variables *variables;
    const char *const *state_names;  /**< A distinct name for each state, or NULL. */
    const char *const *action_names; /**< A distinct name for each action, or NULL. */
    /** Non-zero at `state * actions + action` where the action may be taken. Default: where the
     *  model's table has rows, or everywhere if there is no table. */
    const uint8_t *available;
    const double *starts; /**< The chance of starting in each state. Default: state 0. */
    double discount;      /**< From 0 to 1. Default: 0.95. */
    double noise_sd;      /**< The standard deviation of @ref PPR_NOISE_GAUSSIAN. */
    uint64_t horizon;     /**< Steps after which an episode is cut off. Default: 0, for none. */
    uint32_t states;      /**< How many states. */
    uint32_t actions;     /**< How many actions. */
    int32_t noise;        /**< A @ref ppr_noise. Learners are never told. */
    uint32_t reserved;    /**< Must be 0. */
    /** Numbers that describe each state, such as its coordinates, at
     *  `state * state_feature_count + feature`; or NULL. `seapot` watches them for changes. */
    const double *state_features;
    uint64_t state_feature_count; /**< How many each state has, to @ref PPR_MAX_VARIABLES. */
} ppr_domain_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_domain_options_init(ppr_domain_options *options, size_t size);

/** Collects the successors of one state and action; see ppr_model::successors. */
typedef struct ppr_successors ppr_successors;

/** Adds one successor, which may be @ref PPR_END. Repeated successors add up, and get their mean
 *  reward.
 *
 *  A failure is remembered and fails the domain, so a callback need check only its last call. */
PPR_API ppr_status ppr_successors_add(ppr_successors *successors, uint32_t next_state,
                                      double probability, double reward);

/** What a simulator answers to an action. */
typedef struct ppr_step {
    size_t size;         /**< Set by the library. */
    double reward;       /**< The reward. Starts as 0. */
    uint32_t next_state; /**< The successor, or @ref PPR_END. Must be set. */
    int32_t ending;      /**< A @ref ppr_ending. Starts as @ref PPR_CONTINUES. */
} ppr_step;

/** Dynamics and rewards, in one of three forms: a table, `successors`, or a simulator.
 *
 *  Reward rules and terminal states may go with the first two, or alone to ppr_domain_vary().
 *  A state with no successors is terminal; an action with none is unavailable there. The
 *  probabilities of each state and action must sum to 1 within 10⁻⁵, and are then rescaled. */
typedef struct ppr_model {
    size_t size; /**< Set by ppr_model_init(). */

    uint64_t rows;              /**< Table: how many rows, in any order. */
    const uint32_t *state;      /**< Table: each row's state. */
    const uint32_t *action;     /**< Table: each row's action. */
    const uint32_t *next_state; /**< Table: each row's successor, or @ref PPR_END. */
    const double *probability;  /**< Table: each row's probability. */
    const double *reward;       /**< Table: each row's reward, or NULL for 0. */

    uint64_t rules;                  /**< Rules: how many. Each that matches a step adds to it. */
    const uint32_t *rule_state;      /**< Rules: a state or @ref PPR_ANY; NULL for all any. */
    const uint32_t *rule_action;     /**< Rules: an action or @ref PPR_ANY; NULL for all any. */
    const uint32_t *rule_next_state; /**< Rules: a successor or @ref PPR_ANY; NULL for all any. */
    const double *rule_reward;       /**< Rules: what each adds. */

    uint64_t terminals;       /**< How many further states end the episode. */
    const uint32_t *terminal; /**< Those states. */

    void *user; /**< Passed to each callback below. */
    /** Called once `user` is no longer needed, if the call that took this model succeeded. */
    void (*release)(void *user);

    /** Lists where an action leads, by ppr_successors_add(). It is called once for each state and
     *  action while the domain is made, and never after. */
    ppr_status (*successors)(void *user, ppr_context *context, uint32_t state, uint32_t action,
                             ppr_successors *successors);

    /** Simulator: makes the private state of one run of episodes. May be NULL. */
    ppr_status (*begin_run)(void *user, ppr_context *context, ppr_random *random, void **run);
    /** Simulator: destroys what `begin_run` made. May be NULL. */
    void (*end_run)(void *user, ppr_context *context, void *run);
    /** Simulator: starts an episode. `*state` holds a draw from the domain's starts, which it may
     *  keep or replace. May be NULL. */
    ppr_status (*reset)(void *user, ppr_context *context, void *run, ppr_random *random,
                        uint32_t *state);
    /** Simulator: takes one step. */
    ppr_status (*step)(void *user, ppr_context *context, void *run, ppr_random *random,
                       uint32_t state, uint32_t action, ppr_step *step);
    int32_t thread_safe; /**< Non-zero if different runs may go on in different threads at once. */
    uint32_t reserved;   /**< Must be 0. */
} ppr_model;

/** Makes @p model empty. Pass `sizeof *model` as @p size. */
PPR_API void ppr_model_init(ppr_model *model, size_t size);

/** Makes a domain. @p model is NULL where the dynamics are unknown.
 *  @errors @ref PPR_ERROR_INVALID, naming the row, or the state and action, at fault.
 *  @cost Linear in states × actions + rows. */
PPR_API ppr_status ppr_domain_new(ppr_context *context, const ppr_domain_options *options,
                                  const ppr_model *model, ppr_domain **domain);

/** Makes one task's variant of @p base.
 *
 *  The rows of @p changes replace the base's rows of the same state and action, rewards and all;
 *  `successors` replaces every row. Its rules then add to the rewards, and its terminal states are
 *  added. A simulator replaces the whole model.
 *  @errors As ppr_domain_new(), and for rows of an action that the base does not make available.
 *  @cost Rules and terminal states alone share the base's transitions; rows copy them. */
PPR_API ppr_status ppr_domain_vary(ppr_context *context, const ppr_domain *base,
                                   const ppr_model *changes, ppr_domain **variant);

/** Lets go of a domain. */
PPR_API void ppr_domain_free(ppr_domain *domain);

/** How many states there are. */
PPR_API uint32_t ppr_domain_states(const ppr_domain *domain);

/** How many actions there are. */
PPR_API uint32_t ppr_domain_actions(const ppr_domain *domain);

/** The discount. */
PPR_API double ppr_domain_discount(const ppr_domain *domain);

/** The steps after which an episode is cut off, or 0. */
PPR_API uint64_t ppr_domain_horizon(const ppr_domain *domain);

/** A @ref ppr_dynamics. */
PPR_API int32_t ppr_domain_dynamics(const ppr_domain *domain);

/** The chance of starting in @p state. */
PPR_API double ppr_domain_start(const ppr_domain *domain, uint32_t state);

/** Non-zero if @p action may be taken in @p state. A terminal state has no such action. */
PPR_API int32_t ppr_domain_available(const ppr_domain *domain, uint32_t state, uint32_t action);

/** The variables that make up a state, or NULL. The domain owns them. */
PPR_API const ppr_variables *ppr_domain_variables(const ppr_domain *domain);

/** The features of @p state, or NULL if there are none; and how many, unless @p count is NULL. The
 *  domain owns them. */
PPR_API const double *ppr_domain_state_features(const ppr_domain *domain, uint32_t state,
                                                uint32_t *count);

/** An action's name, or its number if it has none; NULL if out of range. The domain owns it. */
PPR_API const char *ppr_domain_action_name(const ppr_domain *domain, uint32_t action);

/** Writes a state's name; or its variables' levels, as in `place = home and steps <= 100`; or its
 *  number. See @ref buffers. */
PPR_API ppr_status ppr_domain_state_name(ppr_context *context, const ppr_domain *domain,
                                         uint32_t state, char *buffer, size_t capacity,
                                         size_t *needed);

/** The state with that name, or with that number if states have no names; else @ref PPR_NONE. */
PPR_API uint32_t ppr_domain_find_state(const ppr_domain *domain, const char *name);

/** The action that ppr_domain_action_name() calls @p name, or @ref PPR_NONE. */
PPR_API uint32_t ppr_domain_find_action(const ppr_domain *domain, const char *name);

/** Turns raw readings, one for each state variable, into a state.
 *
 *  Get a label's value from ppr_variables_parse(), since its index depends on how the variable
 *  was defined.
 *  @errors @ref PPR_ERROR_INVALID for a value that is no label's index, or is missing where the
 *  variable may not be; @ref PPR_ERROR_UNSUPPORTED if the domain has no variables. */
PPR_API ppr_status ppr_domain_encode(ppr_context *context, const ppr_domain *domain,
                                     const double *values, uint32_t *state);

/** Writes the level of each state variable in @p state: the index of its label or bin, or the last
 *  level for missing. */
PPR_API ppr_status ppr_domain_decode(ppr_context *context, const ppr_domain *domain, uint32_t state,
                                     uint32_t *levels);

/** Reads where an action leads, in rising order of successor, with the mean reward of each.
 *
 *  Each array may be NULL, or has room for @p capacity items; see @ref buffers. An unavailable
 *  action has no successors.
 *  @errors @ref PPR_ERROR_UNSUPPORTED unless the dynamics are a table. */
PPR_API ppr_status ppr_domain_successors(ppr_context *context, const ppr_domain *domain,
                                         uint32_t state, uint32_t action, uint32_t *next_states,
                                         double *probabilities, double *rewards, size_t capacity,
                                         size_t *needed);

/** @} */

PPR_END_DECLS
#endif

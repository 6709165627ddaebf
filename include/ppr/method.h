/** @file
 *  Listing methods, and writing your own. */
#ifndef PPR_METHOD_H
#define PPR_METHOD_H

#include <ppr/learner.h>

PPR_BEGIN_DECLS

/** @defgroup method Methods
 *  The table of callbacks behind every method, built in or not.
 *
 *  A method keeps all that it knows in the named arrays of a @ref ppr_store. The library owns,
 *  saves and frees them, so a method has no code for any of that. Only `build` sees the sources,
 *  and nothing sees the target's model.
 *  @{ */

/** The named arrays of one library or one learner. */
typedef struct ppr_store ppr_store;

/** Points @p array at the @p count numbers called @p name, which are made, as zeros, if new.
 *  @errors @ref PPR_ERROR_FORMAT if they exist with another length or type, as a damaged file can
 *  cause. */
PPR_API ppr_status ppr_store_doubles(ppr_store *store, const char *name, uint64_t count,
                                     double **array);

/** As ppr_store_doubles(), for indices that are below @p bound or are @ref PPR_NONE, which new ones
 *  start as. Loaded ones are checked against that. */
PPR_API ppr_status ppr_store_indices(ppr_store *store, const char *name, uint64_t count,
                                     uint32_t bound, uint32_t **array);

/** As ppr_store_doubles(), for a number at each `state * actions + action` that says something of
 *  the learner's own task. Such tables go with a learner when it moves to another library. */
PPR_API ppr_status ppr_store_table(ppr_store *store, const char *name, double **table);

/** The length of the array called @p name, or 0 if there is none. */
PPR_API uint64_t ppr_store_length(const ppr_store *store, const char *name);

/** Changes the length of an array, keeping its items. Ask for it again afterwards: it has moved. */
PPR_API ppr_status ppr_store_resize(ppr_store *store, const char *name, uint64_t count);

/** Takes zeroed memory that lives as long as the store and is not saved: for work space, and for
 *  whatever can be worked out again from the arrays, to the bit. */
PPR_API ppr_status ppr_store_scratch(ppr_store *store, uint64_t count, size_t size, void **memory);

/** In `build`, makes @p partitions the library's. */
PPR_API ppr_status ppr_store_keep_partitions(ppr_store *store, const ppr_partitions *partitions);

/** Where the arrays that `attach` finds come from. */
enum ppr_origin {
    PPR_ORIGIN_NEW = 0,    /**< There are none yet. */
    PPR_ORIGIN_LOADED = 1, /**< All are as they were saved. */
    /** The learner had another library: only its tables and experience are there. */
    PPR_ORIGIN_MOVED = 2
};

/** All that a method may see. The library fills it in. */
typedef struct ppr_agent {
    size_t size;                      /**< Set by the library. */
    void *user;                       /**< ppr_method::user. */
    ppr_context *context;             /**< For messages and temporary memory. */
    const double *parameters;         /**< In the order of ppr_method::parameters. */
    const ppr_domain *domain;         /**< The definitions, with no dynamics. */
    const ppr_variables *variables;   /**< The features' definitions. */
    const ppr_partitions *partitions; /**< The library's, or NULL. */
    /** Non-zero at `state * actions + action` where the domain allows it; NULL if everywhere. */
    const uint8_t *available;
    ppr_store *store;       /**< The library's in `build` and `open`, and the learner's after. */
    void *shared;           /**< `shared_size` bytes for `open` to fill in; read-only after. */
    void *own;              /**< `own_size` bytes for `attach` to fill in. They are not saved. */
    const double *features; /**< The task's features. */
    const ppr_experience *experience; /**< With @ref PPR_METHOD_EXPERIENCE, every step so far. */
    ppr_random *random;               /**< For `attach`, `begin_episode` and the updates. */
    uint64_t episode;                 /**< The current episode, from 1; 0 before the first. */
    /** Decisions made so far in it; in `begin_episode`, those made in the one before. */
    uint64_t step;
    double discount;  /**< The domain's discount. */
    uint32_t states;  /**< How many states. */
    uint32_t actions; /**< How many actions. */
} ppr_agent;

/** A distribution over actions, before masks and rules.
 *
 *  With chance `expert` the learner takes `expert_action`, if that is allowed. Otherwise, with
 *  chance `explore` it takes any allowed action, and else it goes by `scores`. All starts as 0. */
typedef struct ppr_choice {
    size_t size; /**< Set by the library. */
    /** A score for each action, in units of return where the method has them; NaN or −∞ for one
     *  that it would not take. NULL if all are equal. The method keeps the array. */
    const double *scores;
    /** 0 takes the best score, ties at random. Above 0, chances go as exp(score / temperature). */
    double temperature;
    double explore;         /**< The chance of a uniformly random action. */
    double expert;          /**< The chance of `expert_action`. */
    uint32_t expert_action; /**< What the expert advises, or @ref PPR_NONE. */
    int32_t reason;         /**< The @ref ppr_reason of going by `scores`. */
} ppr_choice;

/** A decision with its outcome. It may come late, and after later ones. */
typedef struct ppr_transition {
    size_t size;      /**< Set by the library. */
    uint64_t episode; /**< The episode of the decision. */
    uint64_t step;    /**< Its place there, from 0. */
    double reward;    /**< The reward. In `update_part` it is NaN if it never came. */
    uint32_t state;   /**< The state. */
    uint32_t action;  /**< The action. */
    /** The successor. It may be @ref PPR_END where the ending is terminal. In `update_part` it is
     *  @ref PPR_NONE if it never came. */
    uint32_t next_state;
    int32_t ending; /**< A @ref ppr_ending. Only a terminal one makes the successor worth 0. */
} ppr_transition;

/** Flags of a method. */
enum ppr_method_flag {
    PPR_METHOD_THREAD_SAFE = 1, /**< Different learners may run on different threads at once. */
    PPR_METHOD_EXPERIENCE = 2   /**< The learner counts its steps in ppr_agent::experience. */
};

/** A method. Every callback but `choose` may be NULL. One that fails must change nothing. */
typedef struct ppr_method {
    size_t size;         /**< Set by ppr_method_init(). */
    const char *name;    /**< Lower-case letters, digits, `-` and `_`. */
    const char *summary; /**< One line, for listings. */
    /** A line for each parameter, then NULL; or NULL for none. A line is `name=default`, its range
     *  and a description:
     *  - `alpha=0.1 real(0,1) Learning rate`
     *  - `height=inf whole(0,inf) Cuts the trees`
     *  - `signal=step word(step,return) What updates the belief`, whose value is the word's index.
     *
     *  A number whose default is `auto` is NaN unless it is given. */
    const char *const *parameters;
    void *user;                  /**< For the callbacks, as ppr_agent::user. */
    void (*release)(void *user); /**< Called when the context and its libraries are gone. */
    size_t shared_size;          /**< The size of ppr_agent::shared. */
    size_t own_size;             /**< The size of ppr_agent::own. */

    /** Puts what it needs from the sources into the library's store. */
    ppr_status (*build)(const ppr_agent *agent, ppr_tasks *sources);
    /** Fills in `shared` from the library's store, after it is built or loaded. */
    ppr_status (*open)(const ppr_agent *agent);
    /** Fills in `own` from the learner's store. `origin` is a @ref ppr_origin. */
    ppr_status (*attach)(const ppr_agent *agent, int32_t origin);
    /** Grows its arrays so that `steps` more updates need no memory. It is called before each. */
    ppr_status (*reserve)(const ppr_agent *agent, uint64_t steps);
    /** Called as an episode begins: the place to draw whatever holds for the whole of it. */
    ppr_status (*begin_episode)(const ppr_agent *agent);
    /** Says how to act in a state. It may be asked without acting, so it must not draw, nor change
     *  what any later call gives. */
    ppr_status (*choose)(const ppr_agent *agent, uint32_t state, ppr_choice *choice);
    /** Learns from a whole transition. */
    ppr_status (*update)(const ppr_agent *agent, const ppr_transition *transition);
    /** Learns from a transition whose reward or successor will never come. */
    ppr_status (*update_part)(const ppr_agent *agent, const ppr_transition *transition);
    /** Writes the Q-values that it has for a state; the others stay NaN. */
    ppr_status (*values)(const ppr_agent *agent, uint32_t state, double *q);
    /** Scores the actions for ppr_learner_advise(), if not by `values`; they start as NaN. */
    ppr_status (*advise)(const ppr_agent *agent, uint32_t state, double *scores);
    /** Adds to an explanation whose partition and group are filled in. */
    ppr_status (*explain)(const ppr_agent *agent, uint32_t state, ppr_explanation *explanation);

    uint32_t flags;    /**< Any of @ref ppr_method_flag. */
    uint32_t reserved; /**< Must be 0. */
} ppr_method;

/** Makes @p method empty. Pass `sizeof *method` as @p size. */
PPR_API void ppr_method_init(ppr_method *method, size_t size);

/** Lets this context build libraries of @p method, by its name. The table and its texts are copied.
 *  @errors @ref PPR_ERROR_INVALID for a name that is taken or a malformed parameter line. */
PPR_API ppr_status ppr_context_add_method(ppr_context *context, const ppr_method *method);

/** The method at @p index, the default first and users' own last, or NULL past the end. For listing
 *  names, summaries and parameters. The context owns it. */
PPR_API const ppr_method *ppr_context_method(const ppr_context *context, uint32_t index);

/** @} */

PPR_END_DECLS
#endif

/** @file
 *  Off-policy evaluation: what a trial's logs say of policies that it did not run. */
#ifndef PPR_EVALUATION_H
#define PPR_EVALUATION_H

#include <ppr/tasks.h>

PPR_BEGIN_DECLS

/** @defgroup evaluation_api Off-policy evaluation
 *  Whether a library's advice would have done better than one policy for all, or than the trial.
 *
 *  The estimators, and what they assume, are in @ref evaluation.
 *  @{ */

/** What is estimated: the indices of the arrays in @ref ppr_evaluation. */
enum ppr_estimate {
    PPR_ESTIMATE_LOGGED = 0, /**< The value of what the trial did. */
    PPR_ESTIMATE_POOLED = 1, /**< That of the method `pooled`, whose advice is one for all. */
    /** That of the advice that a new learner gives, from a person's features alone. */
    PPR_ESTIMATE_PERSONALISED = 2,
    PPR_ESTIMATE_POOLED_OVER_LOGGED = 3, /**< The second less the first, on the same people. */
    PPR_ESTIMATE_PERSONALISED_OVER_LOGGED = 4, /**< The third less the first. */
    PPR_ESTIMATE_PERSONALISED_OVER_POOLED = 5  /**< The third less the second. */
};

/** What the logs say of an estimate. Below 0 they do not support it, and it is NaN. */
enum ppr_finding {
    /** The trial never tried some of the advice, or its probabilities do not fit its actions. */
    PPR_FINDING_UNTRIED = -3,
    PPR_FINDING_FEW_MATCHES = -2, /**< The effective sample size is below 30. */
    PPR_FINDING_FEW_PEOPLE = -1,  /**< Fewer than 10 people have a reward. */
    PPR_FINDING_ESTIMATED = 0,    /**< A value, which the logs support. */
    PPR_FINDING_SAME = 1,         /**< The two policies agree at every logged decision. */
    PPR_FINDING_UNCLEAR = 2,      /**< The difference's interval holds 0. */
    PPR_FINDING_BETTER = 3,       /**< It lies above 0. */
    PPR_FINDING_WORSE = 4         /**< It lies below 0. */
};

/** How to evaluate. */
typedef struct ppr_evaluation_options {
    size_t size; /**< Set by ppr_evaluation_options_init(). */
    /** The method that personalises, as for ppr_library_build(). Default: NULL. */
    const char *method;
    uint64_t seed; /**< For dealing people into folds, and resampling them. Default: 1. */
    /** How many groups of people are held out in turn, from 2 to 100; one person each if there are
     *  fewer people than that. Default: 5. */
    uint32_t folds;
    uint32_t resamples; /**< From 100 to 10⁶. Default: 2,000. */
} ppr_evaluation_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_evaluation_options_init(ppr_evaluation_options *options, size_t size);

/** What was found. A value is the mean reward of a decision at discount 0, and otherwise the mean
 *  discounted return of an episode's first `steps` decisions. */
typedef struct ppr_evaluation {
    size_t size;        /**< Set by ppr_evaluation_init(). */
    double estimate[6]; /**< Each @ref ppr_estimate, doubly robust. The findings rest on these. */
    double ci95[6];     /**< The half-width of its 95% interval. */
    double weighted[6]; /**< Each again, by weighted importance sampling. */
    double weighted_ci95[6]; /**< The half-width of its 95% interval. */
    /** For each of the three values, how many of `episodes` its weighted sample is worth. */
    double effective_size[3];
    double discount;      /**< The domain's discount. */
    uint64_t decisions;   /**< How many rows the logs have. */
    uint64_t episodes;    /**< How many episodes; at discount 0 each decision is one. */
    uint64_t steps;       /**< How many decisions of an episode count. */
    uint64_t unrewarded;  /**< Decisions whose reward is missing. */
    uint64_t overridden;  /**< Decisions with no probability, which every policy leaves as made. */
    uint64_t unadvised;   /**< Others that the method has no advice for, and leaves likewise. */
    uint64_t differences; /**< Decisions at which the personalised and pooled policies differ. */
    int32_t finding[6];   /**< A @ref ppr_finding for each estimate. */
    uint32_t people;      /**< How many tasks have a log. */
    uint32_t folds;       /**< How many groups they were held out in. */
} ppr_evaluation;

/** Prepares @p evaluation to be filled. Pass `sizeof *evaluation` as @p size. */
PPR_API void ppr_evaluation_init(ppr_evaluation *evaluation, size_t size);

/** Estimates the policies' values and differences from the logs of @p people.
 *
 *  Each person is advised, as by ppr_learner_advise() before any learning, by libraries built
 *  without them. An expert's trees, though, are used in every fold: if they were drawn from these
 *  people, the estimate is too hopeful. Tasks with no log are sources for every library.
 *
 *  @p options may be NULL. Logs that support no estimate are not an error: the findings say so.
 *  @errors @ref PPR_ERROR_INVALID unless at least two tasks have a log, and some row has a
 *  probability and some a reward; and as ppr_library_build().
 *  @cost Two libraries for each fold, from one copy of the logs at a time; a learner for each
 *  person; and otherwise linear in the rows, in people × states and in people × resamples. */
PPR_API ppr_status ppr_evaluate(ppr_context *context, ppr_tasks *people,
                                const ppr_evaluation_options *options, ppr_evaluation *evaluation);

/** Writes an evaluation as a table and a few plain sentences. See @ref buffers. */
PPR_API ppr_status ppr_evaluation_text(ppr_context *context, const ppr_evaluation *evaluation,
                                       char *buffer, size_t capacity, size_t *needed);

/** @} */

PPR_END_DECLS
#endif

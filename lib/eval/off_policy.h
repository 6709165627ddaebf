/* An off-policy evaluation in progress. Its stages are declared in the order in which they run. */
#pragma once

#include "eval/statistics.h"
#include "transfer/tasks.h"

#include <ppr/evaluation.h>

#include <math.h>

enum { PPR_POLICIES = 3, PPR_ESTIMATES = 6 };
enum { PPR_ROBUST, PPR_WEIGHTED, PPR_ESTIMATORS };

constexpr uint32_t PPR_FEWEST_PEOPLE = 10;
constexpr uint32_t PPR_FEWEST_MATCHES = 30;

/* Each estimate from PPR_POLICIES on is one policy's value less another's. */
static inline uint32_t ppr_first_policy(uint32_t estimate) {
    return estimate == PPR_ESTIMATE_POOLED_OVER_LOGGED ? PPR_ESTIMATE_POOLED
                                                       : PPR_ESTIMATE_PERSONALISED;
}

static inline uint32_t ppr_second_policy(uint32_t estimate) {
    return estimate == PPR_ESTIMATE_PERSONALISED_OVER_POOLED ? PPR_ESTIMATE_POOLED
                                                             : PPR_ESTIMATE_LOGGED;
}

/* A number for each estimate by each estimator. */
typedef struct ppr_figures {
    double of[PPR_ESTIMATORS][PPR_ESTIMATES];
} ppr_figures;

typedef struct ppr_person {
    const ppr_steps *log;
    /* For each fold, its library's action in each state that the person was in. Only a probe has
     * them for folds other than their own. */
    uint32_t **advice;
    ppr_sample rewards;
    uint64_t episodes;
    uint32_t task;
    uint32_t fold;
} ppr_person;

/* What was learned without one group of people. A reward is foreseen as the person's level plus
 * `reward`, and a return as their level for each decision to come plus `onward`. */
typedef struct ppr_fold {
    uint32_t *pooled;     /* The pooled policy's action in each state. */
    double *reward;       /* For each pair. */
    double *onward;       /* For each pair. */
    double *state_onward; /* For each state, acting as the trial did. */
    double usual_level;
    double prior_rewards; /* How many of a person's own rewards the usual level is worth. */
} ppr_fold;

typedef struct ppr_study {
    ppr_pool pool;
    ppr_tasks *tasks;
    const ppr_domain *domain;
    ppr_evaluation_options options;
    ppr_evaluation result;
    ppr_person *people; /* In random order. */
    uint32_t probes;    /* The first so many are advised by every fold, to see how folds differ. */
    ppr_fold *folds;

    double *rewarded; /* For each pair, the share of its rows that have a reward. */
    double *followed; /* For each step, the share not cut off of the episodes that did not end. */
    double *to_come;  /* For each step and one more, the discounted number of decisions left. */

    ppr_figures estimates;
    ppr_figures *influence;  /* For each person, how far they move each estimate. */
    ppr_figures instability; /* The share of variance to add, as policies depend on the data. */
} ppr_study;

/* Lists the people, deals them into folds, and measures their episodes and missing rewards. */
[[nodiscard]] ppr_status ppr_study_survey(ppr_study *study);

/* Fits a fold's model to everyone outside it. */
[[nodiscard]] ppr_status ppr_study_fit(ppr_study *study, uint32_t fold);

/* Builds a fold's libraries from everyone outside it, and asks their advice. */
[[nodiscard]] ppr_status ppr_study_advise(ppr_study *study, uint32_t fold);

/* Finds the estimates, influences and instability, and whether the logs support each policy. */
[[nodiscard]] ppr_status ppr_study_estimate(ppr_study *study);

/* Finds the half-widths of the 95% intervals. */
[[nodiscard]] ppr_status ppr_study_intervals(ppr_study *study, ppr_figures *ci95);

/* How the row that is `step` into its episode ends. At discount 0 every row is an episode. A row
 * that the next one does not follow from is a cut-off, even if it was not marked as one. */
static inline int32_t ppr_study_ending(const ppr_study *study, const ppr_steps *log, size_t row,
                                       size_t step) {
    if (study->domain->discount == 0 || log->ending[row] == PPR_TERMINAL) {
        return PPR_TERMINAL;
    }
    const uint32_t next = log->next_state[row];
    const bool broken = row + 1 == log->rows || step + 1 == study->domain->horizon ||
                        (next != PPR_NONE && next != log->state[row + 1]);
    return broken ? PPR_CUT_OFF : log->ending[row];
}

static inline size_t ppr_study_pair(const ppr_study *study, const ppr_steps *log, size_t row) {
    return (size_t)log->state[row] * study->domain->actions + log->action[row];
}

/* A policy's action in each state, by the libraries of `fold`; null for the trial's own. */
static inline const uint32_t *ppr_study_policy(const ppr_study *study, const ppr_person *person,
                                               uint32_t policy, uint32_t fold) {
    if (policy == PPR_ESTIMATE_LOGGED) {
        return nullptr;
    }
    return policy == PPR_ESTIMATE_POOLED ? study->folds[fold].pooled : person->advice[fold];
}

/* The action that a policy insists on at a row, or PPR_NONE where it does as the trial did. A
 * human's choice may rest on what no log shows, so it is taken as part of the world. */
static inline uint32_t ppr_insisted(const uint32_t *policy, const ppr_steps *log, size_t row) {
    if (policy == nullptr || log->probability == nullptr || isnan(log->probability[row])) {
        return PPR_NONE;
    }
    const uint32_t action = policy[log->state[row]];
    return log->probability[row] == 1 && action == log->action[row] ? PPR_NONE : action;
}

/* A person's level, from `count` rewards that sum to `sum`. */
static inline double ppr_fold_level(const ppr_fold *fold, double sum, double count) {
    return (sum + fold->prior_rewards * fold->usual_level) / (count + fold->prior_rewards);
}

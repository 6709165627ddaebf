/* Bayesian policy reuse: what its library holds, and its belief. */
#pragma once

#include "learn/rivals/models.h"
#include "learn/rivals/reuse.h"

enum { SIGNAL = AFTER_MATCHING, SELECT, TEMPER, FLOOR, MISFIT, UNSTICK, EPSILON, POLICIES };
enum { SIGNAL_STEP, SIGNAL_RETURN };
enum { SELECT_AUTO, SELECT_VALUES, SELECT_UTILITY, SELECT_SAMPLE, SELECT_IMPROVEMENT };

static inline bool ppr_bpr_by_returns(const ppr_agent *agent) {
    return (int)agent->parameters[SIGNAL] == SIGNAL_RETURN;
}

static inline int ppr_bpr_rule(const ppr_agent *agent) {
    const int rule = (int)agent->parameters[SELECT];
    const int usual = ppr_bpr_by_returns(agent) ? SELECT_UTILITY : SELECT_VALUES;
    return rule != SELECT_AUTO ? rule : usual;
}

typedef struct ppr_bpr_library {
    ppr_roster roster;
    double *q; /* At pair * count + source; NaN where unknown. */
    ppr_models models;
    bool has_models; /* Otherwise steps are judged by their temporal differences. */
    /* The policies to choose among, unless it acts on the weighted values. */
    uint32_t policy_count;
    uint32_t *policies;
    uint32_t *own_policy; /* For each source, the one that does best on it. */
    /* Each policy's return, at policy * count + source, where the rule or the signal needs it. */
    double *means;
    double *variances;
} ppr_bpr_library;

[[nodiscard]] ppr_status ppr_bpr_build(const ppr_agent *agent, ppr_tasks *sources);

/* Fills in ppr_agent::shared. */
[[nodiscard]] ppr_status ppr_bpr_open(const ppr_agent *agent);

/* Each array has an item for each chosen source. */
typedef struct ppr_belief {
    ppr_chosen chosen;
    double *log_chance; /* Of the successors seen. */
    double *squares;    /* Of its errors about the rewards. */
    double *totals;
    double *weights; /* The posterior, worked out from the above. */
    double *chances; /* Work space. */
    double *errors;
} ppr_belief;

/* Binds the belief. For a learner that has moved, it is worked out from the experience. */
[[nodiscard]] ppr_status ppr_belief_attach(const ppr_agent *agent, ppr_belief *belief,
                                           int32_t origin);

/* Multiplies the belief by the likelihood of a step, whole or not. Returns whether the step told
 * any sources apart. */
bool ppr_belief_see(const ppr_agent *agent, const ppr_belief *belief,
                    const ppr_transition *transition);

/* Sets the belief from the returns that each policy has earned. */
void ppr_belief_from_returns(const ppr_agent *agent, const ppr_belief *belief,
                             const ppr_bandit *bandit);

/* The Q-learning rule, for every method that keeps a table of Q-values. */
#pragma once

#include <ppr/method.h>

#include <math.h>

/* The best value among the actions that the domain allows in a state that is not terminal. */
static inline double ppr_q_best(const ppr_agent *agent, const double *q, uint32_t state) {
    const size_t first = (size_t)state * agent->actions;
    double best[2] = {-INFINITY, -INFINITY}; /* Of the even and the odd, which can overlap. */
    for (uint32_t action = 0; action < agent->actions; action++) {
        const bool allowed = agent->available == nullptr || agent->available[first + action];
        const double value = allowed ? q[first + action] : -INFINITY;
        best[action % 2] = best[action % 2] > value ? best[action % 2] : value;
    }
    return best[0] > best[1] ? best[0] : best[1];
}

/* It takes partial transitions too: without a successor there is a target only at discount 0. */
static inline void ppr_q_update(const ppr_agent *agent, double *q, double rate,
                                const ppr_transition *transition) {
    const bool looks_ahead = transition->ending != PPR_TERMINAL && agent->discount > 0;
    if (isnan(transition->reward) || (looks_ahead && transition->next_state == PPR_NONE)) {
        return;
    }
    const double ahead = looks_ahead ? ppr_q_best(agent, q, transition->next_state) : 0;
    double *value = &q[(size_t)transition->state * agent->actions + transition->action];
    *value += rate * (transition->reward + agent->discount * ahead - *value);
}

/* Copies out a state's values, unless all are still 0: then nothing has been learned there. */
void ppr_q_report(const ppr_agent *agent, const double *q, uint32_t state, double *values);

/* The callbacks of the method `q` itself, which learn/step.h inlines. */
enum { PPR_Q_ALPHA, PPR_Q_EPSILON, PPR_Q_TEMPERATURE };

static inline double *ppr_q_table(const ppr_agent *agent) {
    return *(double **)agent->own;
}

static inline ppr_status ppr_q_choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    choice->scores = &ppr_q_table(agent)[(size_t)state * agent->actions];
    choice->explore = agent->parameters[PPR_Q_EPSILON];
    choice->temperature = agent->parameters[PPR_Q_TEMPERATURE];
    return PPR_OK;
}

static inline ppr_status ppr_q_learn(const ppr_agent *agent, const ppr_transition *transition) {
    ppr_q_update(agent, ppr_q_table(agent), agent->parameters[PPR_Q_ALPHA], transition);
    return PPR_OK;
}

/* Watkins's Q-learning, which reuses nothing. */
#include "learn/q.h"

#include "learn/methods.h"

#include <string.h>

static const char *const parameters[] = {
    [PPR_Q_ALPHA] = "alpha=0.1 real(0,1) Learning rate",
    [PPR_Q_EPSILON] = "epsilon=0.1 real(0,1) Chance of a random action",
    [PPR_Q_TEMPERATURE] = "temperature=0 real(0,inf) Of a softmax over Q-values; 0 is greedy",
    nullptr,
};

void ppr_q_report(const ppr_agent *agent, const double *q, uint32_t state, double *values) {
    const double *row = &q[(size_t)state * agent->actions];
    for (uint32_t action = 0; action < agent->actions; action++) {
        if (row[action] != 0) {
            memcpy(values, row, agent->actions * sizeof *row);
            return;
        }
    }
}

static ppr_status attach(const ppr_agent *agent, int32_t) {
    return ppr_store_table(agent->store, "q", (double **)agent->own);
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    ppr_q_report(agent, ppr_q_table(agent), state, q);
    return PPR_OK;
}

const ppr_method ppr_method_q = {
    .size = sizeof(ppr_method),
    .name = "q",
    .summary = "Q-learning from scratch",
    .parameters = parameters,
    .own_size = sizeof(double *),
    .attach = attach,
    .choose = ppr_q_choose,
    .update = ppr_q_learn,
    .update_part = ppr_q_learn,
    .values = values,
    .flags = PPR_METHOD_THREAD_SAFE,
};

/* Watkins's Q-learning, which reuses nothing. */
#include "learn/q.h"

#include "learn/methods.h"

#include <string.h>

enum { ALPHA, EPSILON, TEMPERATURE };

static const char *const parameters[] = {
    [ALPHA] = "alpha=0.1 real(0,1) Learning rate",
    [EPSILON] = "epsilon=0.1 real(0,1) Chance of a random action",
    [TEMPERATURE] = "temperature=0 real(0,inf) Of a softmax over Q-values; 0 is greedy",
    nullptr,
};

typedef struct own {
    double *q;
} own;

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
    return ppr_store_table(agent->store, "q", &((own *)agent->own)->q);
}

static ppr_status choose(const ppr_agent *agent, uint32_t state, ppr_choice *choice) {
    choice->scores = &((own *)agent->own)->q[(size_t)state * agent->actions];
    choice->explore = agent->parameters[EPSILON];
    choice->temperature = agent->parameters[TEMPERATURE];
    return PPR_OK;
}

static ppr_status update(const ppr_agent *agent, const ppr_transition *transition) {
    ppr_q_update(agent, ((own *)agent->own)->q, agent->parameters[ALPHA], transition);
    return PPR_OK;
}

static ppr_status values(const ppr_agent *agent, uint32_t state, double *q) {
    ppr_q_report(agent, ((own *)agent->own)->q, state, q);
    return PPR_OK;
}

const ppr_method ppr_method_q = {
    .size = sizeof(ppr_method),
    .name = "q",
    .summary = "Q-learning from scratch",
    .parameters = parameters,
    .own_size = sizeof(own),
    .attach = attach,
    .choose = choose,
    .update = update,
    .update_part = update,
    .values = values,
    .flags = PPR_METHOD_THREAD_SAFE,
};

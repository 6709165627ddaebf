/* What the rivals that plan on their own experience share. */
#pragma once

#include "learn/rivals/sources.h"
#include "mdp/experience.h"

#include <math.h>

/* How many steps' rewards a value can add up to. */
static inline double ppr_reach(const ppr_agent *agent) {
    if (agent->discount < 1) {
        return 1 / (1 - agent->discount);
    }
    const uint64_t horizon = ppr_domain_horizon(agent->domain);
    return horizon > 0 ? (double)horizon : fmax(agent->states, 1000);
}

typedef struct ppr_outlook {
    uint32_t *tally; /* For each pair, one more than its index in the experience; 0 if untried. */
    /* At discount 1: the last episode in which each state was left, and then whether any has been
     * left twice in one. */
    double *marks;
} ppr_outlook;

[[nodiscard]] ppr_status ppr_outlook_attach(const ppr_agent *agent, ppr_outlook *outlook);

/* Takes note of a step, and returns whether it is the first to show a loop at discount 1. */
bool ppr_outlook_see(const ppr_agent *agent, const ppr_outlook *outlook,
                     const ppr_transition *transition);

/* The discount to plan with. At 1, a loop would be worth without bound, or tie with leaving it; so
 * once there are `loops`, or one has been seen, the horizon is spread over the steps. */
static inline double ppr_outlook_discount(const ppr_agent *agent, const ppr_outlook *outlook,
                                          bool loops) {
    if (agent->discount < 1) {
        return agent->discount;
    }
    return loops || outlook->marks[agent->states] != 0 ? 1 - 1 / ppr_reach(agent) : 1;
}

/* A pair's counts, or null. */
static inline const ppr_pair_counts *ppr_outlook_counts(const ppr_agent *agent,
                                                        const ppr_outlook *outlook, size_t pair) {
    const uint32_t tally = outlook->tally[pair];
    return tally > 0 ? &agent->experience->pairs[tally - 1] : nullptr;
}

/* Weighted successors of a pair, those that stay in its state apart. */
typedef struct ppr_ahead {
    double weight;
    double staying;
    double elsewhere; /* The sum of weight × value. */
} ppr_ahead;

static inline void ppr_ahead_add_seen(ppr_ahead *ahead, const ppr_experience *experience,
                                      const ppr_pair_counts *counts, const double *values) {
    ahead->weight += (double)counts->moves;
    for (uint32_t at = counts->arrival; at != PPR_NONE; at = experience->arrivals[at].older) {
        const ppr_arrival *arrival = &experience->arrivals[at];
        if (!arrival->terminal && arrival->next == counts->state) {
            ahead->staying += (double)arrival->count;
        } else if (!arrival->terminal) {
            ahead->elsewhere += (double)arrival->count * values[arrival->next];
        }
    }
}

/* The pair's Q-value, given the value `here` of its state. */
static inline double ppr_ahead_q(ppr_ahead ahead, double reward, double discount, double here) {
    const double sum = ahead.elsewhere + ahead.staying * here;
    return ahead.weight > 0 ? reward + discount * sum / ahead.weight : reward;
}

/* The worth of repeating the action until the state is left. The best of these is the state's
 * value, without the many sweeps that staying in place would take to settle. */
static inline double ppr_ahead_repeated(ppr_ahead ahead, double reward, double discount,
                                        double here) {
    const double leaving = ahead.weight - discount * ahead.staying;
    return leaving > 0 ? (reward * ahead.weight + discount * ahead.elsewhere) / leaving
                       : ppr_ahead_q(ahead, reward, discount, here);
}

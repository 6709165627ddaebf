#include "learn/arms.h"

#include "base/random.h"
#include "learn/methods.h"
#include "learn/softmax.h"

#include <string.h>

/* Rewards more than this many episodes late no longer change W. */
constexpr uint64_t KEPT = 32;

/* An episode's line in the ledger. Weights are sums of discounts. */
enum { EARNED, WEIGHT_SEEN, WEIGHT_ALL, CREDITED, COUNTED, CHANGED, COLUMNS };

static double *line_of(const ppr_arms *arms, uint64_t episode) {
    return &arms->ledger[episode % KEPT * COLUMNS];
}

static uint32_t *draws_of(const ppr_arms *arms, uint64_t episode) {
    return &arms->drawn[episode % KEPT * arms->bandits];
}

ppr_status ppr_arms_attach(const ppr_agent *agent, ppr_arms *arms, uint32_t bandits,
                           const uint32_t *first) {
    *arms = (ppr_arms){.bandits = bandits, .first = first};
    if (bandits == 0) {
        return PPR_OK;
    }
    const uint32_t count = first[bandits];
    TRY(ppr_store_doubles(agent->store, "arm uses", count, &arms->uses));
    TRY(ppr_store_doubles(agent->store, "arm returns", count, &arms->total));
    TRY(ppr_store_doubles(agent->store, "episode returns", KEPT * COLUMNS, &arms->ledger));
    TRY(ppr_store_indices(agent->store, "arms drawn", KEPT * bandits, count, &arms->drawn));
    for (size_t i = 0; i < KEPT * bandits; i++) {
        const size_t bandit = i % bandits;
        if (arms->drawn[i] != PPR_NONE && arms->drawn[i] >= first[bandit + 1] - first[bandit]) {
            return FAIL(agent->context, PPR_ERROR_FORMAT, "an arm was drawn that does not exist");
        }
    }
    return SCRATCH(agent, arms->chances, count);
}

/* Brings the arms of one episode up to date with its return. Rewards that are still missing count
 * as the mean of those that came, not as 0. */
static void settle(const ppr_arms *arms, uint64_t episode) {
    double *line = line_of(arms, episode);
    if (line[CHANGED] == 0 || line[WEIGHT_SEEN] == 0) {
        return;
    }
    const double estimate = line[EARNED] * (line[WEIGHT_ALL] / line[WEIGHT_SEEN]);
    const uint32_t *drawn = draws_of(arms, episode);
    for (uint32_t bandit = 0; bandit < arms->bandits; bandit++) {
        if (drawn[bandit] != PPR_NONE) {
            arms->uses[arms->first[bandit] + drawn[bandit]] += 1 - line[COUNTED];
            arms->total[arms->first[bandit] + drawn[bandit]] += estimate - line[CREDITED];
        }
    }
    line[CREDITED] = estimate;
    line[COUNTED] = 1;
    line[CHANGED] = 0;
}

const double *ppr_arms_chances(const ppr_arms *arms, uint32_t bandit, double tau) {
    const uint32_t first = arms->first[bandit];
    const uint32_t count = arms->first[bandit + 1] - first;
    for (uint32_t arm = first; arm < first + count; arm++) {
        arms->chances[arm] = arms->uses[arm] > 0 ? arms->total[arm] / arms->uses[arm] : 0;
    }
    ppr_softmax(&arms->chances[first], count, tau);
    return &arms->chances[first];
}

void ppr_arms_settle(const ppr_agent *agent, const ppr_arms *arms) {
    if (arms->bandits == 0) {
        return;
    }
    const double discount = agent->discount;
    line_of(arms, agent->episode - 1)[WEIGHT_ALL] =
        discount < 1 ? (1 - ppr_power(discount, agent->step)) / (1 - discount)
                     : (double)agent->step;
    for (uint64_t episode = 0; episode < KEPT; episode++) {
        settle(arms, episode);
    }
    memset(line_of(arms, agent->episode), 0, COLUMNS * sizeof *arms->ledger);
}

void ppr_arms_draw(const ppr_agent *agent, const ppr_arms *arms, double tau) {
    for (uint32_t bandit = 0; bandit < arms->bandits; bandit++) {
        double unit = ppr_random_unit(agent->random);
        draws_of(arms, agent->episode)[bandit] =
            ppr_pick(ppr_arms_chances(arms, bandit, tau),
                     arms->first[bandit + 1] - arms->first[bandit], &unit);
    }
}

uint32_t ppr_arms_drawn(const ppr_agent *agent, const ppr_arms *arms, uint32_t bandit) {
    /* A learner that changed library in mid-episode has drawn nothing yet. */
    const uint32_t arm = draws_of(arms, agent->episode)[bandit];
    return arm != PPR_NONE ? arm : 0;
}

void ppr_arms_reward(const ppr_agent *agent, const ppr_arms *arms,
                     const ppr_transition *transition) {
    if (arms->bandits == 0 || isnan(transition->reward) ||
        agent->episode - transition->episode >= KEPT) {
        return;
    }
    double *line = line_of(arms, transition->episode);
    const double weight = ppr_power(agent->discount, transition->step);
    line[EARNED] += weight * transition->reward;
    line[WEIGHT_SEEN] += weight;
    line[CHANGED] = 1;
}

#include "mdp/experience_save.h"

#include <float.h>
#include <math.h>

/* More steps than anyone takes, yet few enough that sums of counts do not overflow. */
constexpr uint64_t MOST_STEPS = 1ULL << 48U;

/* Noise can take a simulated reward past the limit of those that are given. */
constexpr double LARGEST_MEAN = PPR_MAX_REWARD * 1e20;

static void put_mean(ppr_encoder *out, uint64_t rewards, double mean) {
    ppr_put_number(out, rewards);
    if (rewards > 0) {
        ppr_put_real(out, mean);
    }
}

static void get_mean(ppr_decoder *in, uint64_t most, uint64_t *rewards, double *mean) {
    *rewards = ppr_get_number(in, most, "a count of rewards");
    *mean = *rewards > 0 ? ppr_get_within(in, -LARGEST_MEAN, LARGEST_MEAN, "a mean reward") : 0;
}

void ppr_put_experience(ppr_encoder *out, const ppr_experience *experience) {
    ppr_put_number(out, experience->pair_count);
    ppr_put_number(out, experience->arrival_count);
    for (uint32_t i = 0; i < experience->pair_count; i++) {
        const ppr_pair_counts *pair = &experience->pairs[i];
        ppr_put_number(out, pair->state);
        ppr_put_number(out, pair->action);
        put_mean(out, pair->rewards, pair->mean);
        if (pair->rewards > 1) {
            ppr_put_real(out, pair->squares);
        }
        ppr_put_index(out, pair->arrival);
        for (uint32_t at = pair->arrival; at != PPR_NONE; at = experience->arrivals[at].older) {
            const ppr_arrival *arrival = &experience->arrivals[at];
            ppr_put_index(out, arrival->next != PPR_END ? arrival->next : PPR_NONE);
            ppr_put_number(out, arrival->terminal);
            ppr_put_number(out, arrival->count);
            put_mean(out, arrival->rewards, arrival->mean);
            ppr_put_index(out, arrival->older);
        }
    }
}

bool ppr_experience_restore_pair(ppr_experience *experience, const ppr_pair_counts *pair) {
    if (ppr_experience_find(experience, pair->state, pair->action) != PPR_NONE) {
        return false;
    }
    const ppr_seen nothing = {NAN, pair->state, pair->action, PPR_NONE, false};
    ppr_pair_counts *ours = &experience->pairs[ppr_experience_add(experience, nothing).pair_index];
    ours->rewards = pair->rewards;
    ours->mean = pair->mean;
    ours->squares = pair->squares;
    return true;
}

bool ppr_experience_restore_arrival(ppr_experience *experience, uint32_t pair,
                                    const ppr_arrival *arrival) {
    if (ppr_experience_find_arrival(experience, pair, arrival->next, arrival->terminal) !=
        PPR_NONE) {
        return false;
    }
    ppr_pair_counts *from = &experience->pairs[pair];
    const ppr_seen once = {NAN, from->state, from->action, arrival->next, arrival->terminal};
    ppr_arrival *ours = &experience->arrivals[ppr_experience_add(experience, once).arrival_index];
    from->moves += arrival->count - 1;
    ours->count = arrival->count;
    ours->rewards = arrival->rewards;
    ours->mean = arrival->mean;
    return true;
}

/* An arrival that waits for its turn. */
typedef struct waiting {
    ppr_arrival arrival;
    uint32_t pair;
} waiting;

/* Reads the newest pair's arrivals, newest first, into their places among all `count`. */
static ppr_status get_arrivals(ppr_decoder *in, const ppr_domain *domain,
                               const ppr_experience *experience, waiting *all, uint32_t count) {
    const uint32_t pair = experience->pair_count - 1;
    uint64_t moves = 0;
    uint64_t rewards = experience->pairs[pair].rewards;
    for (uint32_t at = count; (at = ppr_get_index(in, at, "a successor")) != PPR_NONE;) {
        ppr_arrival arrival = {.next = ppr_get_index(in, domain->states, "a successor")};
        arrival.next = arrival.next != PPR_NONE ? arrival.next : PPR_END;
        arrival.terminal = ppr_get_flag(in);
        arrival.count = ppr_get_number(in, MOST_STEPS - moves, "a count of steps");
        get_mean(in, rewards < arrival.count ? rewards : arrival.count, &arrival.rewards,
                 &arrival.mean);
        TRY(ppr_expect(in,
                       arrival.count > 0 && all[at].arrival.count == 0 &&
                           (arrival.terminal || arrival.next != PPR_END),
                       "a successor"));
        all[at] = (waiting){arrival, pair};
        moves += arrival.count;
        rewards -= arrival.rewards;
    }
    return ppr_expect(in, moves > 0 || rewards > 0, "a count of steps");
}

ppr_status ppr_get_experience(ppr_decoder *in, ppr_pool *pool, const ppr_domain *domain,
                              ppr_experience *experience) {
    const uint32_t pairs = ppr_get_count(in, 4, "the number of pairs seen");
    const uint32_t arrivals = ppr_get_count(in, 5, "the number of successors seen");
    if (in->status != PPR_OK || pairs + arrivals == 0) {
        return in->status;
    }
    TRY(ppr_experience_reserve(pool, experience, pairs, arrivals));
    waiting *all = NEW(&in->scratch, waiting, arrivals);
    TRY(ppr_pool_check(&in->scratch));
    for (uint32_t i = 0; i < pairs; i++) {
        ppr_pair_counts pair = {.state = ppr_get_below(in, domain->states, "a state seen")};
        pair.action = ppr_get_below(in, domain->actions, "an action seen");
        get_mean(in, MOST_STEPS, &pair.rewards, &pair.mean);
        pair.squares = pair.rewards > 1 ? ppr_get_within(in, 0, DBL_MAX, "a variance") : 0;
        TRY(ppr_expect(in, ppr_experience_restore_pair(experience, &pair), "the pairs seen"));
        TRY(get_arrivals(in, domain, experience, all, arrivals));
    }
    for (uint32_t i = 0; i < arrivals; i++) {
        TRY(ppr_expect(in,
                       all[i].arrival.count > 0 &&
                           ppr_experience_restore_arrival(experience, all[i].pair, &all[i].arrival),
                       "the successors seen"));
    }
    ppr_pool_release(&in->scratch, all);
    return PPR_OK;
}

#include "mdp/experience.h"

#include "base/sized.h"

#include <math.h>

static uint64_t pair_key(uint32_t state, uint32_t action) {
    return (uint64_t)state << 32U | action;
}

static uint64_t arrival_key(uint32_t pair, uint32_t next, bool terminal) {
    return (2 * (uint64_t)pair + terminal) << 32U | next;
}

ppr_status ppr_experience_reserve(ppr_pool *pool, ppr_experience *experience, uint64_t pairs,
                                  uint64_t arrivals) {
    pairs += experience->pair_count;
    arrivals += experience->arrival_count;
    TRY(ppr_check_limit(pool->ctx, "distinct steps", pairs > arrivals ? pairs : arrivals,
                        PPR_MAX_ROWS));
    TRY(GROW(pool, experience->pairs, pairs));
    TRY(GROW(pool, experience->arrivals, arrivals));
    TRY(ppr_map_reserve(pool, &experience->pair_index, pairs));
    return ppr_map_reserve(pool, &experience->arrival_index, arrivals);
}

static uint32_t enter_pair(ppr_experience *self, uint32_t state, uint32_t action) {
    const uint64_t key = pair_key(state, action);
    ppr_map_slot *slot = ppr_map_slot_of(&self->pair_index, key);
    if (!slot->used) {
        *slot = (ppr_map_slot){key, self->pair_count++, true};
        self->pairs[slot->value] =
            (ppr_pair_counts){.state = state, .action = action, .arrival = PPR_NONE};
    }
    return slot->value;
}

static uint32_t enter_arrival(ppr_experience *self, uint32_t pair, uint32_t next, bool terminal) {
    const uint64_t key = arrival_key(pair, next, terminal);
    ppr_map_slot *slot = ppr_map_slot_of(&self->arrival_index, key);
    if (!slot->used) {
        *slot = (ppr_map_slot){key, self->arrival_count++, true};
        self->arrivals[slot->value] =
            (ppr_arrival){.next = next, .older = self->pairs[pair].arrival, .terminal = terminal};
        self->pairs[pair].arrival = slot->value;
    }
    return slot->value;
}

/* Pools two means, and returns the squares that lie between them (Chan, Golub and LeVeque). */
static double pool_mean(uint64_t *count, double *mean, uint64_t more, double their_mean) {
    if (more == 0) {
        return 0;
    }
    const double gap = their_mean - *mean;
    const double share = (double)more / (double)(*count + more);
    const double between = gap * gap * share * (double)*count;
    *mean += gap * share;
    *count += more;
    return between;
}

ppr_undo ppr_experience_add(ppr_experience *experience, ppr_seen seen) {
    const bool rewards = !isnan(seen.reward);
    ppr_undo undo = {.pair_index = enter_pair(experience, seen.state, seen.action),
                     .arrival_index = PPR_NONE};
    ppr_pair_counts *pair = &experience->pairs[undo.pair_index];
    undo.pair = *pair;
    pair->squares += pool_mean(&pair->rewards, &pair->mean, rewards, seen.reward);
    if (seen.next != PPR_NONE || seen.terminal) {
        const uint32_t next = seen.next != PPR_NONE ? seen.next : PPR_END;
        undo.arrival_index =
            enter_arrival(experience, undo.pair_index, next, seen.terminal || next == PPR_END);
        ppr_arrival *arrival = &experience->arrivals[undo.arrival_index];
        undo.arrival = *arrival;
        pair->moves++;
        arrival->count++;
        pool_mean(&arrival->rewards, &arrival->mean, rewards, seen.reward);
    }
    return undo;
}

void ppr_experience_undo(ppr_experience *experience, const ppr_undo *undo) {
    if (undo->arrival_index != PPR_NONE) {
        const ppr_arrival *arrival = &undo->arrival;
        experience->arrivals[undo->arrival_index] = *arrival;
        if (arrival->count == 0) {
            const uint64_t key = arrival_key(undo->pair_index, arrival->next, arrival->terminal);
            ppr_map_slot_of(&experience->arrival_index, key)->used = false;
            experience->arrival_count--;
        }
    }
    experience->pairs[undo->pair_index] = undo->pair;
    if (undo->pair.rewards == 0 && undo->pair.moves == 0) {
        const uint64_t key = pair_key(undo->pair.state, undo->pair.action);
        ppr_map_slot_of(&experience->pair_index, key)->used = false;
        experience->pair_count--;
    }
}

ppr_status ppr_experience_merge(ppr_pool *pool, ppr_experience *into, const ppr_experience *from) {
    TRY(ppr_experience_reserve(pool, into, from->pair_count, from->arrival_count));
    for (uint32_t i = 0; i < from->pair_count; i++) {
        const ppr_pair_counts *theirs = &from->pairs[i];
        const uint32_t index = enter_pair(into, theirs->state, theirs->action);
        ppr_pair_counts *ours = &into->pairs[index];
        ours->squares +=
            theirs->squares + pool_mean(&ours->rewards, &ours->mean, theirs->rewards, theirs->mean);
        ours->moves += theirs->moves;
        for (uint32_t at = theirs->arrival; at != PPR_NONE; at = from->arrivals[at].older) {
            const ppr_arrival *more = &from->arrivals[at];
            ppr_arrival *arrival =
                &into->arrivals[enter_arrival(into, index, more->next, more->terminal)];
            arrival->count += more->count;
            pool_mean(&arrival->rewards, &arrival->mean, more->rewards, more->mean);
        }
    }
    return PPR_OK;
}

uint32_t ppr_experience_find_arrival(const ppr_experience *experience, uint32_t pair, uint32_t next,
                                     bool terminal) {
    return ppr_map_find(&experience->arrival_index, arrival_key(pair, next, terminal));
}

void ppr_tally_init(ppr_tally *tally, size_t size) {
    ppr_sized_init(tally, size, &(ppr_tally){.size = sizeof *tally});
}

uint32_t ppr_experience_count(const ppr_experience *experience) {
    return experience != nullptr ? experience->pair_count : 0;
}

uint32_t ppr_experience_find(const ppr_experience *experience, uint32_t state, uint32_t action) {
    return experience != nullptr ? ppr_map_find(&experience->pair_index, pair_key(state, action))
                                 : PPR_NONE;
}

ppr_status ppr_experience_tally(ppr_context *context, const ppr_experience *experience,
                                uint32_t index, ppr_tally *tally) {
    REQUIRE(context, experience);
    TRY(ppr_check_index(context, "tally", index, experience->pair_count));
    const ppr_pair_counts *pair = &experience->pairs[index];
    const ppr_tally result = {.size = sizeof result,
                              .rewards = pair->rewards,
                              .moves = pair->moves,
                              .mean = pair->mean,
                              .squares = pair->squares,
                              .state = pair->state,
                              .action = pair->action};
    return ppr_sized_write(context, "ppr_tally", tally, &result);
}

ppr_status ppr_experience_successors(ppr_context *context, const ppr_experience *experience,
                                     uint32_t index, uint32_t *next_states, uint8_t *terminal,
                                     uint64_t *counts, double *rewards, size_t capacity,
                                     size_t *needed) {
    REQUIRE(context, experience);
    TRY(ppr_check_index(context, "tally", index, experience->pair_count));
    size_t i = 0;
    for (uint32_t at = experience->pairs[index].arrival; at != PPR_NONE; i++) {
        const ppr_arrival *arrival = &experience->arrivals[at];
        at = arrival->older;
        if (i < capacity && next_states != nullptr) {
            next_states[i] = arrival->next;
        }
        if (i < capacity && terminal != nullptr) {
            terminal[i] = arrival->terminal;
        }
        if (i < capacity && counts != nullptr) {
            counts[i] = arrival->count;
        }
        if (i < capacity && rewards != nullptr) {
            rewards[i] = arrival->rewards > 0 ? arrival->mean : NAN;
        }
    }
    return ppr_check_room(context, i, capacity, needed);
}

/* The insides of the counts. A zeroed struct is empty; its owner passes the same pool each time. */
#pragma once

#include "base/map.h"

#include <ppr/experience.h>

typedef struct ppr_pair_counts {
    uint64_t rewards;
    uint64_t moves;
    double mean;
    double squares;
    uint32_t state;
    uint32_t action;
    uint32_t arrival; /* The newest of its arrivals, or PPR_NONE. */
} ppr_pair_counts;

/* One way in which a pair has been seen to go. */
typedef struct ppr_arrival {
    uint64_t count;
    uint64_t rewards;
    double mean;
    uint32_t next;
    uint32_t older; /* The same pair's next arrival, or PPR_NONE. */
    bool terminal;
} ppr_arrival;

struct ppr_experience {
    ppr_pair_counts *pairs;
    ppr_arrival *arrivals;
    uint32_t pair_count;
    uint32_t arrival_count;
    ppr_map pair_index;
    ppr_map arrival_index;
};

/* A step to count. The reward is NaN, and the successor PPR_NONE, where unknown. */
typedef struct ppr_seen {
    double reward;
    uint32_t state;
    uint32_t action;
    uint32_t next;
    bool terminal;
} ppr_seen;

/* What it takes to forget the newest step. */
typedef struct ppr_undo {
    ppr_pair_counts pair;
    ppr_arrival arrival;
    uint32_t pair_index;
    uint32_t arrival_index;
} ppr_undo;

/* Makes room for this many more pairs and arrivals. */
[[nodiscard]] ppr_status ppr_experience_reserve(ppr_pool *pool, ppr_experience *experience,
                                                uint64_t pairs, uint64_t arrivals);

/* Counts a step, for which there must be room. */
ppr_undo ppr_experience_add(ppr_experience *experience, ppr_seen seen);
void ppr_experience_undo(ppr_experience *experience, const ppr_undo *undo);

/* Adds all of `from` to `into`. */
[[nodiscard]] ppr_status ppr_experience_merge(ppr_pool *pool, ppr_experience *into,
                                              const ppr_experience *from);

/* The index of one arrival of the pair at index `pair`, or PPR_NONE. */
uint32_t ppr_experience_find_arrival(const ppr_experience *experience, uint32_t pair, uint32_t next,
                                     bool terminal);

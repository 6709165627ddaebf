/* The sources that a rival can use, and those of them that match a task's features. */
#pragma once

#include "learn/methods.h"

/* The first two parameters of every rival that knows no features. */
enum { MATCH, NEIGHBOURS, AFTER_MATCHING };
#define MATCHING_PARAMETERS(neighbours)                                                            \
    "match=no word(no,yes) Uses only the sources whose features match the task's",                 \
        ("neighbours=" #neighbours                                                                 \
         " whole(1,inf) With match, the nearest sources are added to make this many")

/* What `build` has of each usable source. An item is null where it is unknown or not wanted. */
typedef struct ppr_usable {
    ppr_pool *scratch;
    ppr_tasks *tasks;
    uint32_t count;
    const double **features;
    const uint32_t **policy;
    const double **q;
    const ppr_domain **model; /* A table, given or estimated from a log. */
} ppr_usable;

typedef ppr_status ppr_keeper(const ppr_agent *agent, const ppr_usable *sources);

/* Calls `keep` on the sources for which `needed`, a ppr_knowledge, can be worked out, with whatever
 * of `wanted` they have too. It fails if something is known of the sources, but of none enough. */
[[nodiscard]] ppr_status ppr_with_usable(const ppr_agent *agent, ppr_tasks *tasks, uint32_t needed,
                                         uint32_t wanted, ppr_keeper *keep);

/* The sources that a library has values for. It has their features only if it matches. */
typedef struct ppr_roster {
    uint32_t count;
    double *features;
    double *deviation; /* Of each numeric feature among the sources. */
} ppr_roster;

[[nodiscard]] ppr_status ppr_roster_keep(const ppr_agent *agent, const ppr_usable *sources);
[[nodiscard]] ppr_status ppr_roster_open(const ppr_agent *agent, ppr_roster *roster);

/* Some of a roster's sources, in rising order. */
typedef struct ppr_chosen {
    uint32_t count;
    uint32_t *source;
} ppr_chosen;

/* In `attach`: the sources that the learner is to use. */
[[nodiscard]] ppr_status ppr_roster_choose(const ppr_agent *agent, const ppr_roster *roster,
                                           ppr_chosen *chosen);

/* The mean and standard deviation of a feature's known values; 0 if there are none. */
void ppr_feature_moments(const ppr_usable *sources, uint32_t feature, double *mean,
                         double *deviation);

/* In `build`, stores a policy for each source; in `open`, with null, finds and checks them. */
[[nodiscard]] ppr_status ppr_policies_bind(const ppr_agent *agent, uint32_t count,
                                           const uint32_t *const *given, uint32_t **policies);

static inline size_t ppr_pairs(const ppr_agent *agent) {
    return (size_t)agent->states * agent->actions;
}

static inline bool ppr_allowed(const ppr_agent *agent, size_t pair) {
    return agent->available == nullptr || agent->available[pair];
}

/* What the library holds: a prior for each kind of source, and where each number is among its
 * cells. */
#pragma once

#include "learn/bayes/fit.h"
#include "mdp/experience.h"

/* What a step's reward depends on. */
typedef enum ppr_keying : uint32_t {
    PPR_BY_PAIR,
    PPR_BY_ARRIVAL, /* The successor, and whether it ends the episode. */
    PPR_BY_ROW,     /* All of those. */
    PPR_KEYINGS
} ppr_keying;

/* The successors that any model or log has, as rows in the order of a ppr_table. The cells are each
 * pair's reward, then rewards by successor unless the keying is by pair, then each row's chance,
 * then each state's chance of ending the episode. */
typedef struct ppr_layout {
    uint32_t *first; /* Null if there are no such sources. */
    uint32_t *next;
    double *support; /* For each pair: how many logged steps its chances rest on. */
    uint32_t rows;
    uint32_t keying;
    size_t first_keyed;
    size_t first_move;
    size_t first_end;
    size_t cells;
} ppr_layout;

/* The mean rewards that the sources have. */
typedef struct ppr_rewards {
    double least;
    double most;
    double mean;
    double variance;
} ppr_rewards;

typedef struct ppr_bayes_library {
    ppr_layout layout;
    ppr_rewards *rewards;
    uint32_t expert_leaves; /* Of an expert's largest tree that names an action; otherwise 0. */
    ppr_prior models;       /* From models and logs. */
    ppr_prior values;       /* Each pair's advantage, and then each state's value. */
    ppr_prior votes;        /* For each pair, whether its action is the one taken. */
} ppr_bayes_library;

/* The chances that models give count as this many steps. */
constexpr double PPR_EXACT_SUPPORT = 1e7;

[[nodiscard]] ppr_status ppr_bayes_build(const ppr_agent *agent, ppr_tasks *sources);
[[nodiscard]] ppr_status ppr_bayes_open(const ppr_agent *agent);

/* The table that a task was given as its model, or null. The task set keeps it alive. */
[[nodiscard]] ppr_status ppr_given_table(ppr_tasks *tasks, uint32_t task, const ppr_domain **table);

typedef struct ppr_noise_seen {
    double variance;
    double freedom;
} ppr_noise_seen;

/* How a pair's rewards scatter about the mean for their successor. */
ppr_noise_seen ppr_row_noise(const ppr_experience *experience, const ppr_pair_counts *pair);

/* Lays out the sheet's sources, and has the sheet read them so. */
[[nodiscard]] ppr_status ppr_layout_find(ppr_pool *pool, const ppr_agent *agent, ppr_sheet *sheet,
                                         ppr_layout *layout);

/* Copies a layout into the store, or finds it there if it is zeroed. */
[[nodiscard]] ppr_status ppr_layout_bind(const ppr_agent *agent, ppr_layout *layout);

/* Draws logged mean rewards towards the sum of a state's level and an action's effect. */
[[nodiscard]] ppr_status ppr_fit_smooth(ppr_fit *fit);

/* Gives each coordinate its last loading. */
[[nodiscard]] ppr_status ppr_fit_contrasts(const ppr_fit *fit, const ppr_layout *layout);

/* The row of a pair's successor, or PPR_NONE. */
static inline uint32_t ppr_layout_row(const ppr_layout *layout, size_t pair, uint32_t next) {
    uint32_t low = layout->first[pair];
    uint32_t high = layout->first[pair + 1];
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (layout->next[middle] == next) {
            return middle;
        }
        low = layout->next[middle] < next ? middle + 1 : low;
        high = layout->next[middle] < next ? high : middle;
    }
    return PPR_NONE;
}

/* A pair that no source was seen to leave has its own reward, whatever the keying. */
static inline bool ppr_by_pair(const ppr_layout *layout, size_t pair) {
    return layout->keying == PPR_BY_PAIR || layout->first[pair] == layout->first[pair + 1];
}

/* The cell of a step's reward, or SIZE_MAX if it has none. `row` may be PPR_NONE. */
static inline size_t ppr_reward_cell(const ppr_layout *layout, size_t pair, uint32_t row,
                                     uint32_t next, bool ends) {
    if (ppr_by_pair(layout, pair)) {
        return pair;
    }
    const uint32_t key = layout->keying == PPR_BY_ROW ? row : next;
    return key != PPR_NONE ? layout->first_keyed + 2 * (size_t)key + ends : SIZE_MAX;
}

/* As in a ppr_table, the number of states stands for PPR_END. */
static inline uint32_t ppr_table_state(uint32_t next, uint32_t states) {
    return next < states ? next : states;
}

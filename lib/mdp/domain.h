/* The insides of a domain. A variant starts as a copy of its base's fields, and keeps the base
 * alive, so that whatever it does not replace is shared. */
#pragma once

#include "base/variables.h"

#include <ppr/domain.h>

/* How far chances may be from summing to 1: enough for ones that were saved with six digits. */
constexpr double PPR_SUM_TOLERANCE = 1e-5;

/* Sparse rows: those of pair = state * actions + action run from first[pair] to first[pair + 1], in
 * rising order of successor. A successor equal to the number of states stands for PPR_END, so that
 * an array of values with one more item, 0, needs no special case. */
typedef struct ppr_table {
    const uint32_t *first;
    const uint32_t *next;
    const double *probability;
    /* For each pair, how many actions back there is one with the same rows, or 0; may be null. */
    const uint32_t *twin;
    /* A step's reward is the sum of these, each of which may be null. */
    const double *row_reward;
    const double *pair_reward;
    const double *arrival_reward; /* For each successor, PPR_END too. */
} ppr_table;

struct ppr_domain {
    ppr_handle handle;
    const ppr_domain *base; /* Null in a bare domain. */
    const ppr_domain *bare; /* The definitions alone, which is all that a method may see. */

    uint32_t states;
    uint32_t actions;
    double discount;
    uint64_t horizon;
    const ppr_variables *variables;
    ppr_names state_names; /* Empty if states have none. */
    ppr_names action_names;
    uint32_t start_count;
    const uint32_t *start_state; /* Those of positive chance, in rising order. */
    const double *start_chance;
    const double *start_before; /* The sum of the earlier ones' chances. */
    uint32_t state_feature_count;
    const double *state_features; /* At state * state_feature_count + feature; null if none. */

    const uint8_t *available; /* For each pair; null if all are. */
    const uint8_t *terminal;  /* For each state; null if none is. It overrides `available`. */
    bool restricts;           /* Some state has some actions and lacks others. */

    int32_t dynamics;
    int32_t noise;
    double noise_sd;
    ppr_table table;
    ppr_model simulator;
    void (*release)(void *); /* This domain's own duty; a variant does not inherit it. */
};

static inline size_t ppr_domain_pairs(const ppr_domain *domain) {
    return (size_t)domain->states * domain->actions;
}

static inline bool ppr_is_terminal(const ppr_domain *domain, uint32_t state) {
    return domain->terminal != nullptr && domain->terminal[state];
}

static inline bool ppr_is_available(const ppr_domain *domain, uint32_t state, uint32_t action) {
    return !ppr_is_terminal(domain, state) &&
           (domain->available == nullptr ||
            domain->available[(size_t)state * domain->actions + action]);
}

/* A step into PPR_END or a terminal state is terminal, whatever `ending` was reported for it. */
static inline int32_t ppr_ending_at(const ppr_domain *domain, uint32_t next, int32_t ending) {
    const bool ends = next < domain->states ? ppr_is_terminal(domain, next) : next == PPR_END;
    return ends ? PPR_TERMINAL : ending;
}

static inline double ppr_row_reward(const ppr_table *table, size_t pair, uint32_t row) {
    return (table->row_reward != nullptr ? table->row_reward[row] : 0) +
           (table->pair_reward != nullptr ? table->pair_reward[pair] : 0) +
           (table->arrival_reward != nullptr ? table->arrival_reward[table->next[row]] : 0);
}

static inline ppr_step ppr_row_step(const ppr_domain *domain, size_t pair, uint32_t row) {
    const uint32_t next =
        domain->table.next[row] < domain->states ? domain->table.next[row] : PPR_END;
    return (ppr_step){.size = sizeof(ppr_step),
                      .reward = ppr_row_reward(&domain->table, pair, row),
                      .next_state = next,
                      .ending = ppr_ending_at(domain, next, PPR_CONTINUES)};
}

/* Rewards are kept well short of overflow, so that sums of their squares are finite too. */
[[nodiscard]] static inline ppr_status ppr_check_reward(ppr_context *ctx, double reward) {
    return reward >= -PPR_MAX_REWARD && reward <= PPR_MAX_REWARD
               ? PPR_OK
               : INVALID(ctx, "the reward is %g; it must be finite, and within %g of 0", reward,
                         PPR_MAX_REWARD);
}

[[nodiscard]] static inline ppr_status ppr_check_ending(ppr_context *ctx, int32_t ending) {
    return ending >= PPR_CONTINUES && ending <= PPR_CUT_OFF
               ? PPR_OK
               : INVALID(ctx, "%d is not an ending", ending);
}

/* Sets `start_before` from `start_chance`. */
[[nodiscard]] ppr_status ppr_domain_sum_starts(ppr_domain *domain);

/* Fails with PPR_ERROR_UNSUPPORTED unless the dynamics are a table. */
[[nodiscard]] ppr_status ppr_domain_need_table(ppr_context *ctx, const ppr_domain *domain);

/* Fails with PPR_ERROR_MISMATCH unless the two have the same states, actions and discount, and
 * the same names and variables where both have them. */
[[nodiscard]] ppr_status ppr_domain_match(ppr_context *ctx, const ppr_domain *a,
                                          const ppr_domain *b);

/* Fails unless both are in range and the action is available in the state. */
[[nodiscard]] ppr_status ppr_domain_check_pair(ppr_context *ctx, const ppr_domain *domain,
                                               uint32_t state, uint32_t action);

/* What ppr_domain_state_name() writes. */
void ppr_domain_write_state(const ppr_domain *domain, uint32_t state, ppr_text *text);

/* For messages: "state 'home'", "state 7", and "state 'home', action 'walk'". */
ppr_label ppr_state_label(const ppr_domain *domain, uint32_t state);
ppr_label ppr_pair_label(const ppr_domain *domain, size_t pair);

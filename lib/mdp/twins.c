/* Finding the actions that have the same rows as another. Tables made from data are full of them,
 * as an action that was never tried gets the state's mean. */
#include "mdp/table.h"

#include <string.h>

/* With fewer rows to a pair than this, a backup is too cheap to be worth sparing. */
constexpr uint32_t LONG_ROWS = 16;

/* A state's actions are remembered in a cache of this many. */
constexpr uint32_t SLOTS = 256;

static bool same_rows(const ppr_table *table, size_t pair, size_t other) {
    const uint32_t ours = table->first[pair];
    const uint32_t theirs = table->first[other];
    const size_t rows = table->first[pair + 1] - ours;
    return rows == table->first[other + 1] - theirs &&
           memcmp(&table->next[ours], &table->next[theirs], rows * sizeof *table->next) == 0 &&
           memcmp(&table->probability[ours], &table->probability[theirs], rows * sizeof(double)) ==
               0;
}

static uint32_t slot_of(const ppr_table *table, size_t pair) {
    uint64_t mixed = 0;
    for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
        mixed = mixed * 31 + table->next[row] + (uint64_t)(int64_t)(table->probability[row] * 1e9);
    }
    return (uint32_t)((mixed * 0x9E3779B97F4A7C15U >> 32U) % SLOTS);
}

ppr_status ppr_table_find_twins(ppr_domain *domain) {
    ppr_table *table = &domain->table;
    const size_t pairs = ppr_domain_pairs(domain);
    if (table->first[pairs] / LONG_ROWS < pairs) {
        return PPR_OK;
    }
    uint32_t *back = NEW(&domain->handle.pool, uint32_t, pairs);
    TRY(ppr_pool_check(&domain->handle.pool));
    size_t latest[SLOTS] = {};
    for (size_t pair = 0; pair < pairs; pair++) {
        size_t *earlier = &latest[slot_of(table, pair)];
        if (pair - *earlier <= pair % domain->actions && same_rows(table, pair, *earlier)) {
            back[pair] = (uint32_t)(pair - *earlier);
        } else {
            *earlier = pair;
        }
    }
    table->twin = back;
    return PPR_OK;
}

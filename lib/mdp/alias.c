#include "mdp/alias.h"

static void set_outcome(ppr_cell *cell, size_t side, const ppr_domain *domain, size_t pair,
                        uint32_t row) {
    const ppr_step step = ppr_row_step(domain, pair, row);
    cell->reward[side] = step.reward;
    cell->next[side] = step.next_state;
    cell->ending[side] = (uint8_t)step.ending;
}

/* Vose's construction: each light row is topped up from a heavy one. `stack` holds the light rows
 * from its start and the heavy ones from its end. */
static void fill_pair(const ppr_domain *domain, size_t pair, ppr_cell *cells, double *weight,
                      uint32_t *stack) {
    const uint32_t first = domain->table.first[pair];
    const uint32_t count = domain->table.first[pair + 1] - first;
    uint32_t light = 0;
    uint32_t heavy = count;
    for (uint32_t i = 0; i < count; i++) {
        set_outcome(&cells[first + i], 0, domain, pair, first + i);
        set_outcome(&cells[first + i], 1, domain, pair, first + i);
        weight[i] = domain->table.probability[first + i] * count;
        stack[weight[i] < 1 ? light++ : --heavy] = i;
    }
    while (light > 0 && heavy < count) {
        const uint32_t taker = stack[--light];
        const uint32_t giver = stack[heavy];
        cells[first + taker].share = (uint32_t)(weight[taker] * 0x1p32);
        set_outcome(&cells[first + taker], 1, domain, pair, first + giver);
        weight[giver] -= 1 - weight[taker];
        if (weight[giver] < 1) {
            heavy++;
            stack[light++] = giver;
        }
    }
}

ppr_status ppr_alias_new(ppr_pool *pool, const ppr_domain *domain, const ppr_cell **cells) {
    const size_t pairs = ppr_domain_pairs(domain);
    ppr_cell *made = NEW(pool, ppr_cell, domain->table.first[pairs]);
    double *weight = NEW(pool, double, domain->states + 1ULL);
    uint32_t *stack = NEW(pool, uint32_t, domain->states + 1ULL);
    TRY(ppr_pool_check(pool));
    for (size_t pair = 0; pair < pairs; pair++) {
        fill_pair(domain, pair, made, weight, stack);
    }
    ppr_pool_release(pool, weight);
    ppr_pool_release(pool, stack);
    *cells = made;
    return PPR_OK;
}

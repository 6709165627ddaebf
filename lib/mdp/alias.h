/* A table's rows laid out for drawing in constant time, by Walker's alias method. It pays where a
 * world is stepped far more often than it has rows. */
#pragma once

#include "mdp/domain.h"

/* A pair has a cell for each of its rows, all equally likely, and a cell holds two outcomes. */
typedef struct ppr_cell {
    double reward[2];
    uint32_t next[2];
    uint32_t share; /* Of the first outcome, out of 2³². */
    uint8_t ending[2];
} ppr_cell;

/* Makes a cell for each of the table's rows, in `pool`. */
[[nodiscard]] ppr_status ppr_alias_new(ppr_pool *pool, const ppr_domain *domain,
                                       const ppr_cell **cells);

static inline void ppr_alias_draw(const ppr_cell *cells, const uint32_t *first, uint64_t bits,
                                  ppr_step *step) {
    const ppr_cell *cell = &cells[first[0] + ((bits >> 32U) * (first[1] - first[0]) >> 32U)];
    const size_t side = (uint32_t)bits >= cell->share;
    step->reward = cell->reward[side];
    step->next_state = cell->next[side];
    step->ending = cell->ending[side];
}

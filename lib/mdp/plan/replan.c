/* Gauss-Seidel value iteration from a warm start, in the caller's memory. */
#include "mdp/plan/planner.h"

#include <string.h>

/* A depth-first search. Finished states fill `order` from the front, and the stack is its back. */
void ppr_replan_order(const ppr_mdp *mdp, uint32_t *order, uint32_t *scratch) {
    const uint32_t states = mdp->states;
    uint32_t *row_of = memset(scratch, 0xFF, states * sizeof *scratch);
    uint32_t finished = 0;
    uint32_t top = states;
    for (uint32_t root = 0; root < states; root++) {
        if (row_of[root] == PPR_NONE) {
            row_of[root] = mdp->first[(size_t)root * mdp->actions];
            order[--top] = root;
        }
        while (top < states) {
            const uint32_t state = order[top];
            const uint32_t end =
                ppr_mdp_ends(mdp, state) ? 0 : mdp->first[(size_t)(state + 1) * mdp->actions];
            uint32_t row = row_of[state];
            while (row < end && (mdp->probability[row] == 0 || mdp->next[row] == states ||
                                 row_of[mdp->next[row]] != PPR_NONE)) {
                row++;
            }
            row_of[state] = row;
            if (row < end) {
                const uint32_t next = mdp->next[row];
                row_of[next] = mdp->first[(size_t)next * mdp->actions];
                order[--top] = next;
            } else {
                top++;
                order[finished++] = state;
            }
        }
    }
}

uint32_t ppr_replan(const ppr_mdp *mdp, const uint32_t *order, double tolerance,
                    uint32_t most_sweeps, double *values) {
    uint32_t sweeps = 0;
    for (double change = INFINITY; change > tolerance && sweeps < most_sweeps; sweeps++) {
        change = 0;
        for (uint32_t i = 0; i < mdp->states; i++) {
            const uint32_t state = order != nullptr ? order[i] : mdp->states - 1 - i;
            const double best = ppr_mdp_best(mdp, state, values);
            change = ppr_larger(fabs(best - values[state]), change);
            values[state] = best;
        }
    }
    return sweeps;
}

/* Discount 1, where a policy has a value only if it surely ends or comes to rest. These are
 * questions about which steps are possible, and are answered by searching backwards. */
#include "mdp/plan/planner.h"

#include <string.h>

static void list_predecessors(const ppr_mdp *mdp, ppr_endings *endings) {
    const uint32_t pairs = mdp->states * mdp->actions;
    for (uint32_t row = mdp->first[0]; row < mdp->first[pairs]; row++) {
        endings->first[mdp->next[row]] += mdp->probability[row] > 0;
    }
    for (uint32_t state = 0; state <= mdp->states; state++) {
        endings->first[state + 1] += endings->first[state];
    }
    for (uint32_t pair = pairs; pair-- > 0;) {
        for (uint32_t row = mdp->first[pair]; row < mdp->first[pair + 1]; row++) {
            if (mdp->probability[row] > 0) {
                endings->from[--endings->first[mdp->next[row]]] = pair;
            }
        }
    }
}

/* Moves a state's resting action on to its next usable one, and returns whether there is any. */
static bool next_rest(const ppr_mdp *mdp, ppr_endings *endings, uint32_t state) {
    uint32_t action = endings->rest[state];
    while (action < mdp->actions && !endings->usable[state * mdp->actions + action]) {
        action++;
    }
    endings->rest[state] = action < mdp->actions ? action : PPR_NONE;
    return action < mdp->actions;
}

/* Starts from all actions with no reward, and strikes out those that may lead to a state which
 * has none left. */
static void find_rests(const ppr_mdp *mdp, ppr_endings *endings) {
    uint32_t count = 0;
    for (uint32_t state = 0, pair = 0; state < mdp->states; state++) {
        for (uint32_t action = 0; action < mdp->actions; action++, pair++) {
            endings->usable[pair] = ppr_mdp_allows(mdp, state, action) && mdp->reward[pair] == 0;
        }
        if (!next_rest(mdp, endings, state) && !ppr_mdp_ends(mdp, state)) {
            endings->queue[count++] = state;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t lost = endings->queue[i];
        for (uint32_t link = endings->first[lost]; link < endings->first[lost + 1]; link++) {
            const uint32_t pair = endings->from[link];
            if (endings->usable[pair]) {
                endings->usable[pair] = false;
                if (!next_rest(mdp, endings, pair / mdp->actions)) {
                    endings->queue[count++] = pair / mdp->actions;
                }
            }
        }
    }
}

/* Breadth first over usable pairs, from PPR_END and the states where the policy has no action.
 * Returns whether it finds every state. */
static bool search(ppr_planner *self) {
    const ppr_mdp *mdp = &self->mdp;
    ppr_endings *endings = self->endings;
    uint32_t count = 0;
    endings->queue[count++] = mdp->states;
    for (uint32_t state = 0; state < mdp->states; state++) {
        endings->depth[state] = self->policy[state] == PPR_NONE ? 0 : PPR_NONE;
        if (self->policy[state] == PPR_NONE) {
            endings->queue[count++] = state;
        }
    }
    for (uint32_t i = 0; i < count && count <= mdp->states; i++) {
        const uint32_t found = endings->queue[i];
        for (uint32_t link = endings->first[found]; link < endings->first[found + 1]; link++) {
            const uint32_t pair = endings->from[link];
            if (endings->usable[pair] && endings->depth[pair / mdp->actions] == PPR_NONE) {
                endings->depth[pair / mdp->actions] = endings->depth[found] + 1;
                endings->queue[count++] = pair / mdp->actions;
            }
        }
    }
    return count > mdp->states;
}

bool ppr_endings_check(ppr_planner *self) {
    for (uint32_t state = 0, pair = 0; state < self->mdp.states; state++) {
        for (uint32_t action = 0; action < self->mdp.actions; action++, pair++) {
            self->endings->usable[pair] = action == self->policy[state];
        }
    }
    return search(self);
}

static double chance_of_nearing(const ppr_mdp *mdp, const uint32_t *depth, uint32_t pair) {
    double chance = 0;
    for (uint32_t row = mdp->first[pair]; row < mdp->first[pair + 1]; row++) {
        chance += depth[mdp->next[row]] < depth[pair / mdp->actions] ? mdp->probability[row] : 0;
    }
    return chance;
}

void ppr_endings_steer(ppr_planner *self) {
    const ppr_mdp *mdp = &self->mdp;
    search(self);
    for (uint32_t state = 0, pair = 0; state < mdp->states; state++) {
        double best = 0;
        for (uint32_t action = 0; action < mdp->actions; action++, pair++) {
            const double chance = self->endings->usable[pair]
                                      ? chance_of_nearing(mdp, self->endings->depth, pair)
                                      : 0;
            if (chance > best * (1 + 1e-9)) {
                best = chance;
                self->policy[state] = action;
            }
        }
    }
}

ppr_status ppr_endings_start(ppr_planner *self) {
    const ppr_mdp *mdp = &self->mdp;
    const uint32_t pairs = mdp->states * mdp->actions;
    ppr_endings *endings = self->endings = NEW(self->pool, ppr_endings, 1);
    TRY(ppr_pool_check(self->pool));
    endings->first = NEW(self->pool, uint32_t, mdp->states + 2);
    endings->from = NEW(self->pool, uint32_t, mdp->first[pairs]);
    endings->rest = NEW(self->pool, uint32_t, mdp->states);
    endings->depth = NEW(self->pool, uint32_t, mdp->states + 1);
    endings->queue = NEW(self->pool, uint32_t, mdp->states + 1);
    endings->usable = NEW(self->pool, uint8_t, pairs);
    TRY(ppr_pool_check(self->pool));
    list_predecessors(mdp, endings);
    find_rests(mdp, endings);
    for (uint32_t state = 0; state < mdp->states; state++) {
        const bool stops = endings->rest[state] != PPR_NONE || ppr_mdp_ends(mdp, state);
        self->policy[state] = stops ? PPR_NONE : 0;
    }
    memset(endings->usable, true, pairs);
    ppr_endings_steer(self);
    for (uint32_t state = 0; state < mdp->states; state++) {
        if (endings->depth[state] == PPR_NONE) {
            return ppr_planner_refuse(
                self, state, "is not finite at discount 1: its rewards or costs never end");
        }
    }
    return PPR_OK;
}

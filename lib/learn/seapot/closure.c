/* Planning round a change, on the sub-MDP of its n-step closure. */
#include "learn/seapot/seapot.h"

/* Values that creep, as round a loop at a discount near 1, must not stall every step. Planning may
 * run ahead of its allowance by this many sweeps of all the states; after that it does a little at
 * a time. */
constexpr double MOST_SWEEPS_AHEAD = 2000;
constexpr double FEWEST_STATES = 1000; /* A smaller domain gets as much as this. */

/* The states of self->closure, in breadth-first order: first the inside, then its border. */
typedef struct closure {
    uint32_t inside;
    uint32_t count;
    uint32_t radius;
} closure;

static bool can_afford_more(const seapot *self) {
    const double most = MOST_SWEEPS_AHEAD * fmax(self->agent->states, FEWEST_STATES);
    return self->notes->debt >= 0 && self->notes->debt < most;
}

/* Gauss-Seidel value iteration on some states. The others keep their values. */
static void solve(seapot *self, const uint32_t *states, uint32_t count, bool to_and_fro) {
    bool moved = true;
    for (uint32_t sweep = 0; sweep == 0 || (moved && can_afford_more(self)); sweep++) {
        self->notes->debt += count;
        moved = false;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t state = states[to_and_fro && sweep % 2 ? count - 1 - i : i];
            const double best = ppr_seapot_best(self, state, nullptr);
            moved = moved || seapot_is_off(self, state, best);
            self->values[state] = best;
        }
    }
}

void ppr_seapot_solve_all(seapot *self) {
    solve(self, self->source->order, self->agent->states, false);
    self->notes->good_news = 0;
}

static void enclose(seapot *self, closure *around, uint32_t state) {
    if (state < self->agent->states && !self->enclosed[state]) {
        self->enclosed[state] = true;
        self->closure[around->count++] = state;
    }
}

static void enclose_successors(seapot *self, closure *around, size_t pair) {
    const ppr_table *table = &self->source->model.table;
    for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
        enclose(self, around, table->next[row]);
    }
    const ppr_pair_counts *seen = seapot_changed(self, pair) ? seapot_tally(self, pair) : nullptr;
    const ppr_arrival *arrivals = self->agent->experience->arrivals;
    for (uint32_t at = seen ? seen->arrival : PPR_NONE; at != PPR_NONE; at = arrivals[at].older) {
        enclose(self, around, arrivals[at].terminal ? PPR_END : arrivals[at].next);
    }
}

static void grow(seapot *self, closure *around, double radius) {
    const uint32_t actions = self->agent->actions;
    for (; around->radius < radius && around->inside < around->count; around->radius++) {
        for (const uint32_t border = around->count; around->inside < border; around->inside++) {
            for (uint32_t action = 0; action < actions; action++) {
                enclose_successors(self, around,
                                   (size_t)self->closure[around->inside] * actions + action);
            }
        }
    }
}

/* At least the number of states if that is the episode's end, or is not known. */
static uint32_t likeliest_successor(const seapot *self, size_t pair) {
    uint32_t next = PPR_NONE;
    double most = 0;
    const ppr_pair_counts *seen =
        self->marks[pair] == MOVES_CHANGED ? seapot_tally(self, pair) : nullptr;
    const ppr_arrival *arrivals = self->agent->experience->arrivals;
    for (uint32_t at = seen ? seen->arrival : PPR_NONE; at != PPR_NONE; at = arrivals[at].older) {
        if ((double)arrivals[at].count > most) {
            most = (double)arrivals[at].count;
            next = arrivals[at].terminal ? PPR_END : arrivals[at].next;
        }
    }
    const ppr_table *table = &self->source->model.table;
    for (uint32_t row = table->first[pair]; !seen && row < table->first[pair + 1]; row++) {
        next = table->probability[row] > most ? table->next[row] : next;
        most = fmax(most, table->probability[row]);
    }
    return next;
}

/* Follows the plan out of the closure. An exit that leads back into the change is no exit, and
 * shows by a state on the way whose old value no longer holds. */
static bool exit_works(const seapot *self, closure around) {
    uint32_t state = self->closure[0];
    for (uint32_t step = 0; step < 4 * around.radius && state < self->agent->states; step++) {
        uint32_t action = PPR_NONE;
        if (seapot_is_off(self, state, ppr_seapot_best(self, state, &action))) {
            return false;
        }
        const size_t pair = (size_t)state * self->agent->actions + action;
        if (action == PPR_NONE ||
            (seapot_abandoned(self, state) && self->marks[pair] == PPR_NONE)) {
            break;
        }
        state = likeliest_successor(self, pair);
    }
    return true;
}

/* Solves the n-step closure, whose border states are exits at the values that they have, and
 * doubles n until the exit that the solution takes works. */
static closure solve_closure(seapot *self, uint32_t origin) {
    closure around = {};
    enclose(self, &around, origin);
    do {
        grow(self, &around, fmax(self->agent->parameters[RADIUS], 2.0 * around.radius));
        solve(self, self->closure, around.inside, true);
    } while (around.inside < around.count && can_afford_more(self) && !exit_works(self, around));
    for (uint32_t i = 0; i < around.count; i++) {
        self->enclosed[self->closure[i]] = false;
    }
    return around;
}

const uint32_t *ppr_seapot_replan(seapot *self, uint32_t origin, uint32_t *count) {
    if ((int)self->agent->parameters[PLAN] == PLAN_ALL) {
        ppr_seapot_solve_all(self);
        *count = self->agent->states;
        return self->source->order;
    }
    const double enough = self->values[origin] + seapot_step_cost(self, origin) / 2;
    *count = solve_closure(self, origin).count;
    if (self->values[origin] > enough) {
        self->notes->good_news = 1;
    }
    return self->closure;
}

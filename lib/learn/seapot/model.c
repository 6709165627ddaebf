/* The model that SEAPoT plans on: the source's for every pair not yet contradicted, the counts for
 * those that were, and hope for whatever is still to be explored. */
#include "learn/seapot/seapot.h"

static bool is_chancy(const seapot *self, size_t pair) {
    const uint32_t *first = self->source->model.table.first;
    return self->notes->chancy != 0 ||
           (self->notes->given_up == 0 && first[pair + 1] > first[pair] + 1);
}

bool ppr_seapot_known(const seapot *self, const ppr_pair_counts *seen) {
    const double needed =
        is_chancy(self, seapot_pair(self, seen)) ? self->agent->parameters[VISITS] : 1;
    return (double)seen->rewards >= needed &&
           ((double)seen->moves >= needed || self->agent->discount == 0);
}

/* A backup is reward + discount * ahead. */
typedef struct backup {
    double reward;
    double ahead;
} backup;

static inline backup by_source(const seapot *self, size_t pair) {
    const ppr_table *table = &self->source->model.table;
    backup sum = {};
    for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
        sum.reward += table->probability[row] * table->row_reward[row];
        sum.ahead += table->probability[row] * self->values[table->next[row]];
    }
    return sum;
}

/* Where chance plays a part, the source counts as one visit, so that one odd step is not all. */
static backup by_counts(const seapot *self, const ppr_pair_counts *seen, backup source,
                        double prior) {
    const size_t pair = seapot_pair(self, seen);
    const bool moves = self->marks[pair] == MOVES_CHANGED && seen->moves > 0;
    const double rewards = (double)seen->rewards;
    double ahead = prior * source.ahead;
    double more = rewards * (seen->mean - source.reward);
    for (uint32_t at = seen->arrival; at != PPR_NONE;) {
        const ppr_arrival *arrival = &self->agent->experience->arrivals[at];
        ahead += arrival->terminal ? 0 : (double)arrival->count * self->values[arrival->next];
        if (!moves) { /* The luck of where it went says nothing of the rewards. */
            const ppr_prediction then =
                ppr_predict(&self->source->model, pair, arrival->next, arrival->terminal);
            more -= then.chance > 0 ? (double)arrival->rewards * (then.reward - source.reward) : 0;
        }
        at = arrival->older;
    }
    const double error = fmin(sqrt(self->notes->noise), self->notes->spread) * sqrt(rewards);
    if (rewards > 0 && (prior == 0 || fabs(more) > 2 * error)) {
        /* A standard error keeps it trying, but at discount 1 would make any loop worth staying in.
         */
        source.reward += (more + (self->agent->discount < 1 ? error : 0)) / (rewards + prior);
    }
    return (backup){source.reward, moves ? ahead / ((double)seen->moves + prior) : source.ahead};
}

/* Once given up this is R-max. Where only part of the source has failed, hope goes no higher than
 * the source ever did, and what it knew to be costly is tried last. Where it promised nothing it
 * may be right, so only what is free is tried. */
static double hope_for(const seapot *self, uint32_t state, bool foreseen, backup source) {
    const double spread = self->notes->spread;
    if (self->notes->given_up != 0) {
        return self->notes->hope;
    }
    if (foreseen && seapot_promise(self, state) == 0) {
        const double q = source.reward + self->shared->discount * source.ahead;
        const double nothing = self->source->values[state];
        const double trifle = SEAPOT_TRIFLE * spread;
        return q > nothing - trifle ? fmax(q, nothing + trifle) : q;
    }
    return fmax(self->source->best_value, seapot_idle_value(self) + spread) +
           (foreseen ? fmin(source.reward - self->source->usual_reward, 0) : 0);
}

static double explored_q(const seapot *self, uint32_t state, size_t pair) {
    const ppr_agent *agent = self->agent;
    const uint32_t *first = self->source->model.table.first;
    const bool foreseen = self->notes->given_up == 0 && first[pair] < first[pair + 1];
    const backup source = foreseen ? by_source(self, pair) : (backup){};
    const ppr_pair_counts *seen = seapot_changed(self, pair) ? seapot_tally(self, pair) : nullptr;
    const bool known = seen != nullptr && ppr_seapot_known(self, seen);
    if (seen == nullptr || (!known && seapot_abandoned(self, state))) {
        const bool allowed = agent->available == nullptr || agent->available[pair];
        return allowed && seapot_abandoned(self, state) ? hope_for(self, state, foreseen, source)
                                                        : NAN;
    }
    const backup counted = by_counts(self, seen, source, foreseen && is_chancy(self, pair));
    const double q = counted.reward + self->shared->discount * counted.ahead;
    return known || !foreseen ? q : fmax(q, source.reward + self->shared->discount * source.ahead);
}

static inline double q_of(const seapot *self, uint32_t state, size_t pair) {
    const uint32_t *first = self->source->model.table.first;
    const uint32_t mark = self->marks[pair];
    if (first[pair] == first[pair + 1] ||
        !(mark == CONFIRMED || (mark == PPR_NONE && !seapot_abandoned(self, state)))) {
        return explored_q(self, state, pair);
    }
    const backup source = by_source(self, pair);
    return source.reward + self->shared->discount * source.ahead;
}

double ppr_seapot_q(const seapot *self, uint32_t state, uint32_t action) {
    return q_of(self, state, (size_t)state * self->agent->actions + action);
}

double ppr_seapot_best(const seapot *self, uint32_t state, uint32_t *action) {
    const uint32_t actions = self->agent->actions;
    double best = -INFINITY;
    uint32_t best_action = PPR_NONE;
    for (uint32_t other = 0; other < actions; other++) {
        const double q = q_of(self, state, (size_t)state * actions + other);
        best_action = q > best ? other : best_action;
        best = q > best ? q : best;
    }
    if (action != nullptr) {
        *action = best_action;
    }
    return best_action != PPR_NONE ? best : 0;
}

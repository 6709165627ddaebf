/* The Jensen-Shannon distance of one pair, and whether sampling noise can explain it. */
#include "mdp/gamma.h"
#include "mdp/similarity.h"

#include <math.h>

static bool differ(double a, double b, double rounding) {
    return fabs(a - b) > rounding * (fabs(a) + fabs(b));
}

/* One successor's part of the divergence, in a form that keeps small differences. */
static double divergence(double p, double q) {
    if (!differ(p, q, 1e-13)) {
        return 0;
    }
    const double d = fabs(p - q) / (p + q);
    return (p + q) / 2 * (d < 1 ? ((1 + d) * log1p(d) + (1 - d) * log1p(-d)) / (2 * M_LN2) : 1);
}

ppr_prediction ppr_predict(const ppr_predictor *model, size_t pair, uint32_t next, bool terminal) {
    const ppr_table *table = &model->table;
    const ppr_rows rows = ppr_predictor_rows(model, pair);
    uint32_t at = rows.first;
    for (uint32_t high = rows.end; at < high;) {
        const uint32_t middle = at + (high - at) / 2;
        at = table->next[middle] < next ? middle + 1 : at;
        high = table->next[middle] < next ? high : middle;
    }
    const bool listed =
        at < rows.end && table->next[at] == next && ppr_predictor_ends(model, next) == terminal;
    ppr_prediction found = {};
    for (uint32_t row = rows.first; terminal && row < rows.end; row++) {
        if (ppr_predictor_ends(model, table->next[row]) && table->probability[row] > 0) {
            found.chance += table->probability[row];
            found.reward += table->probability[row] / found.chance *
                            (ppr_row_reward(table, pair, row) - found.reward);
        }
    }
    if (listed) {
        found.chance = terminal ? found.chance : table->probability[at];
        found.reward = ppr_row_reward(table, pair, at);
    }
    return found;
}

double ppr_predict_reward(const ppr_predictor *model, size_t pair, double *variance) {
    const ppr_rows rows = ppr_predictor_rows(model, pair);
    double mean = 0;
    double square = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        const double reward = ppr_row_reward(&model->table, pair, row);
        mean += model->table.probability[row] * reward;
        square += model->table.probability[row] * reward * reward;
    }
    if (variance != nullptr) {
        *variance = fmax(square - mean * mean, 0);
    }
    return mean;
}

ppr_gap ppr_gap_between(const ppr_predictor *source, const ppr_predictor *target, size_t pair) {
    ppr_rows ours = ppr_predictor_rows(source, pair);
    ppr_rows theirs = ppr_predictor_rows(target, pair);
    const bool one_alone = (ours.first == ours.end) != (theirs.first == theirs.end);
    double sum = 0;
    double more = 0;
    double size = 0;
    while (ours.first < ours.end || theirs.first < theirs.end) {
        const uint32_t a = ours.first < ours.end ? source->table.next[ours.first] : PPR_NONE;
        const uint32_t b = theirs.first < theirs.end ? target->table.next[theirs.first] : PPR_NONE;
        const double p = a <= b ? source->table.probability[ours.first] : 0;
        const double q = b <= a ? target->table.probability[theirs.first] : 0;
        const double paid = a <= b ? p * ppr_row_reward(&source->table, pair, ours.first++) : 0;
        const double pays = b <= a ? q * ppr_row_reward(&target->table, pair, theirs.first++) : 0;
        sum += divergence(p, q);
        more += pays - paid;
        size += fabs(pays) + fabs(paid);
    }
    return (ppr_gap){.distance = one_alone ? 1 : sqrt(fmin(sum, 1)),
                     .reward = fabs(more) > 1e-12 * size ? more : 0,
                     .moves = sum > 0};
}

/* Successors seen, set against their chances. */
typedef struct comparison {
    double moves;
    double divergence;
    double unseen; /* The chance of all that has not been added. */
    /* How much better the counts fit a Dirichlet prior around the model than the model itself. If
     * the model is right, these odds ever pass 1 / alpha with chance alpha at most. */
    double log_odds;
} comparison;

static void add_successor(comparison *self, double chance, double count) {
    if (count == 0) {
        return;
    }
    self->divergence += divergence(chance, count / self->moves);
    self->unseen -= chance;
    if (chance == 0) {
        self->log_odds = INFINITY;
    } else if (chance < 1 && count > 1) {
        self->log_odds +=
            ppr_log_gamma(chance + count) - ppr_log_gamma(chance + 1) - (count - 1) * log(chance);
    }
}

/* Rewards seen, set against the model's. */
typedef struct residuals {
    double count;
    double seen;
    double predicted;
    double variance; /* What not knowing the successor adds to their difference. */
} residuals;

static double reward_gap(residuals sum, ppr_doubt doubt) {
    const double more = sum.seen - sum.predicted;
    const double variance = sum.variance + sum.count * doubt.noise;
    const bool real = differ(sum.seen, sum.predicted, 1e-9) &&
                      more * more > variance * (2 * doubt.log_odds + log1p(sum.count));
    return real ? more / sum.count : 0;
}

ppr_gap ppr_gap_seen(const ppr_predictor *source, const ppr_experience *experience,
                     const ppr_pair_counts *seen, ppr_doubt doubt) {
    const size_t pair = (size_t)seen->state * source->actions + seen->action;
    comparison moves = {.moves = (double)seen->moves, .unseen = 1};
    residuals rewards = {};
    uint64_t loose = seen->rewards;
    double loose_sum = (double)seen->rewards * seen->mean;
    double ended = 0;
    double end_chance = 0;
    bool sure = true;
    for (uint32_t at = seen->arrival; at != PPR_NONE; at = experience->arrivals[at].older) {
        const ppr_arrival *arrival = &experience->arrivals[at];
        const ppr_prediction predicted =
            ppr_predict(source, pair, arrival->next, arrival->terminal);
        sure &= predicted.chance >= 1;
        ended += arrival->terminal ? (double)arrival->count : 0;
        end_chance = arrival->terminal ? predicted.chance : end_chance;
        add_successor(&moves, predicted.chance, arrival->terminal ? 0 : (double)arrival->count);
        if (arrival->rewards > 0 && predicted.chance > 0) {
            rewards.count += (double)arrival->rewards;
            rewards.seen += (double)arrival->rewards * arrival->mean;
            rewards.predicted += (double)arrival->rewards * predicted.reward;
            loose -= arrival->rewards;
            loose_sum -= (double)arrival->rewards * arrival->mean;
        }
    }
    add_successor(&moves, end_chance, ended);
    if (loose > 0) {
        rewards.predicted += (double)loose * ppr_predict_reward(source, pair, &rewards.variance);
        rewards.variance *= (double)loose;
        rewards.seen += loose_sum;
        rewards.count += (double)loose;
    }
    const double sum = moves.divergence + (moves.unseen > 1e-13 ? moves.unseen / 2 : 0);
    return (ppr_gap){
        .distance = sqrt(fmin(sum, 1)),
        .reward = reward_gap(rewards, doubt),
        .moves = !sure && moves.log_odds > doubt.log_odds &&
                 moves.log_odds - ppr_log_gamma(moves.moves + 1) > doubt.log_odds,
    };
}

double ppr_reward_noise(const ppr_experience *experience) {
    double squares = 0;
    double freedom = 0;
    for (uint32_t i = 0; i < experience->pair_count; i++) {
        const ppr_pair_counts *seen = &experience->pairs[i];
        double within = seen->squares;
        uint64_t ways = 0;
        uint64_t placed = 0;
        for (uint32_t at = seen->arrival; seen->rewards > 1 && at != PPR_NONE;
             at = experience->arrivals[at].older) {
            const ppr_arrival *arrival = &experience->arrivals[at];
            if (arrival->rewards > 0) {
                const double offset = arrival->mean - seen->mean;
                within -= (double)arrival->rewards * offset * offset;
                placed += arrival->rewards;
                ways++;
            }
        }
        if (seen->rewards > 1) {
            squares += within > 1e-9 * seen->squares ? within : 0;
            freedom += (double)(seen->rewards - ways - (placed < seen->rewards));
        }
    }
    /* The allowance is about what Student's t adds this far into the tail. */
    return freedom > 0 ? squares / freedom * exp(8 / freedom) : 0;
}

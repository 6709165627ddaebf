/* Noticing that the target is not the source: by a change in the series of residuals, which can
 * span many pairs, or by one pair's own counts, which can span many episodes. */
#include "learn/seapot/seapot.h"

#include <string.h>

/* Residuals are in standard deviations. This stands for what the source rules out. */
constexpr double IMPOSSIBLE = 8;

/* A step with less than this is no reason to look for a change. */
constexpr double ORDINARY = 1.5;

/* Even after a calm stretch, residuals are taken to vary this much. */
constexpr double VARIANCE_FLOOR = 0.25;

bool ppr_seapot_judge(seapot *self, const ppr_pair_counts *seen) {
    const size_t pair = seapot_pair(self, seen);
    const ppr_rows rows = ppr_predictor_rows(&self->source->model, pair);
    const bool changed = seapot_changed(self, pair);
    if (self->notes->given_up != 0 || rows.first == rows.end) {
        self->marks[pair] = MOVES_CHANGED;
        return !changed;
    }
    const bool known = ppr_seapot_known(self, seen);
    /* A pair under suspicion is cleared only when its counts favour the source. */
    const ppr_doubt doubt = changed ? (ppr_doubt){0, self->notes->noise} : seapot_doubt(self);
    const ppr_gap gap = ppr_gap_seen(&self->source->model, self->agent->experience, seen, doubt);
    if (gap.moves) {
        self->marks[pair] = MOVES_CHANGED;
    } else if (gap.reward != 0 && (known || !changed)) {
        self->marks[pair] = REWARD_CHANGED;
    } else if (known) {
        self->marks[pair] = CONFIRMED;
    }
    return !changed && seapot_changed(self, pair);
}

/* How far a state's features lie from those in self->expected, squared. */
static double distance_from_expected(const seapot *self, uint32_t state) {
    uint32_t count = 0;
    const double *features = ppr_domain_state_features(self->agent->domain, state, &count);
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += (features[i] - self->expected[i]) * (features[i] - self->expected[i]);
    }
    return sum;
}

/* Puts the mean features of a pair's successors in self->expected, if all of them have any. */
static bool expect_features(const seapot *self, ppr_rows rows) {
    const ppr_table *table = &self->source->model.table;
    uint32_t count = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        const double *features =
            ppr_domain_state_features(self->agent->domain, table->next[row], &count);
        for (uint32_t i = 0; i < count; i++) {
            self->expected[i] =
                (row > rows.first ? self->expected[i] : 0) + table->probability[row] * features[i];
        }
    }
    return count > 0; /* PPR_END has none, and comes last. */
}

/* The source's chance of a successor as odd as this one: as far from the features that it predicts
 * or, where there are none, as unlikely. */
static double tail_chance(const seapot *self, size_t pair, uint32_t next, double chance) {
    const ppr_table *table = &self->source->model.table;
    const ppr_rows rows = ppr_predictor_rows(&self->source->model, pair);
    const bool featured = next < self->agent->states && expect_features(self, rows);
    const double far = featured ? distance_from_expected(self, next) * (1 - 1e-9) : 0;
    double tail = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        const bool as_odd = featured ? distance_from_expected(self, table->next[row]) >= far
                                     : table->probability[row] <= chance * (1 + 1e-9);
        tail += as_odd ? table->probability[row] : 0;
    }
    return fmin(fmax(tail, chance), 1);
}

/* How far a step lies from the source's prediction, as the normal deviate that is as rare. */
static double residual(const seapot *self, size_t pair, const ppr_transition *step) {
    const ppr_predictor *model = &self->source->model;
    ppr_prediction predicted = {.chance = 1};
    double variance = 0;
    if (step->next_state != PPR_NONE) {
        predicted = ppr_predict(model, pair, step->next_state, step->ending == PPR_TERMINAL);
    } else {
        predicted.reward = ppr_predict_reward(model, pair, &variance);
    }
    if (predicted.chance <= 0) {
        return IMPOSSIBLE;
    }
    double square = predicted.chance < 1
                        ? -2 * log(tail_chance(self, pair, step->next_state, predicted.chance))
                        : 0;
    const double error = step->reward - predicted.reward;
    if (fabs(error) > 1e-9 * fabs(step->reward)) {
        square += error * error / (variance + self->notes->noise);
    }
    return fmin(sqrt(square), IMPOSSIBLE);
}

void ppr_seapot_watch(seapot *self, const ppr_transition *step) {
    constexpr uint32_t LAST = PPR_CHANGE_WINDOW - 1;
    const uint32_t actions = self->agent->actions;
    const uint32_t pair = step->state * actions + step->action;
    memmove(self->residuals, self->residuals + 1, LAST * sizeof *self->residuals);
    memmove(self->watched, self->watched + 1, LAST * sizeof *self->watched);
    self->residuals[LAST] = residual(self, pair, step);
    self->watched[LAST] = pair;
    uint32_t start = 0;
    if (self->residuals[LAST] < ORDINARY ||
        !(ppr_change_rise(self->residuals, VARIANCE_FLOOR, &start) >
          self->agent->parameters[ALARM])) {
        return;
    }
    for (uint32_t i = start; i <= LAST; i++) {
        const uint32_t suspect = self->watched[i];
        if (self->residuals[i] >= ORDINARY && suspect != PPR_NONE &&
            !seapot_changed(self, suspect)) {
            self->marks[suspect] = MOVES_CHANGED;
            self->notes->changes++;
            if (suspect != pair) { /* The caller sees to this step's own. */
                ppr_seapot_settle(self, suspect / actions);
            }
        }
        self->residuals[i] = 0; /* It is explained now. */
    }
}

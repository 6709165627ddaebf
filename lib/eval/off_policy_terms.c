#include "eval/off_policy_terms.h"

/* Squares of weights stay finite. One this large leaves no effective sample anyway. */
constexpr double LARGEST_WEIGHT = 1e100;

/* The model, as it stands at a row of one person's log. */
typedef struct forecast {
    const ppr_study *study;
    const ppr_fold *model;
    const ppr_steps *log;
    const uint32_t *policy;
    double level;
    double sum; /* Of the rewards so far, less the model's part of each. */
    double count;
} forecast;

/* The level comes from earlier rows, which the next action cannot have changed. */
static void take_in(forecast *self, size_t row) {
    const double reward = self->log->reward[row];
    if (!isnan(reward)) {
        self->sum += reward - self->model->reward[ppr_study_pair(self->study, self->log, row)];
        self->level = ppr_fold_level(self->model, self->sum, ++self->count);
    }
}

/* Before a first reward there are no earlier rows, so the episodes after it stand in. Otherwise
 * that one row would carry all the difference between people. */
static double first_level(forecast later) {
    const ppr_steps *log = later.log;
    bool rewarded = false;
    bool past = false;
    for (size_t row = 0, step = 0; row < log->rows; row++) {
        if (past) {
            take_in(&later, row);
        } else {
            rewarded |= !isnan(log->reward[row]);
            past = ppr_study_ending(later.study, log, row, step++) != PPR_CONTINUES;
            step = past ? 0 : step;
            past &= rewarded;
        }
    }
    return later.level;
}

/* The return foreseen from a row on, after `action`, or PPR_NONE for the trial's own choice. */
static double foreseen(const forecast *self, size_t row, size_t step, uint32_t action) {
    const size_t state = self->log->state[row];
    return self->level * self->study->to_come[step] +
           (action == PPR_NONE
                ? self->model->state_onward[state]
                : self->model->onward[state * self->study->domain->actions + action]);
}

static double state_value(const forecast *self, size_t row, size_t step) {
    return foreseen(self, row, step, ppr_insisted(self->policy, self->log, row));
}

/* What is foreseen after a row. A cut-off is no end: the model goes on from it, and the episodes
 * that were followed further correct the model for those that were not. */
static double value_after(const forecast *self, size_t row, size_t step, int32_t ending) {
    const ppr_study *study = self->study;
    if (ending == PPR_TERMINAL || step + 1 == study->result.steps) {
        return 0;
    }
    const double usual = self->level * study->to_come[step + 1];
    if (ending == PPR_CUT_OFF) {
        return usual;
    }
    return usual + (state_value(self, row + 1, step + 1) - usual) / study->followed[step];
}

/* Makes the term of a row from that of the one before. */
static void advance(forecast *self, size_t row, size_t step, int32_t ending, ppr_term *term) {
    const ppr_study *study = self->study;
    const ppr_steps *log = self->log;
    const size_t pair = ppr_study_pair(study, log, row);
    const bool insists = ppr_insisted(self->policy, log, row) != PPR_NONE;
    if (step > 0) {
        term->weight /= study->followed[step - 1];
    }
    if (insists) {
        const bool agrees = self->policy[log->state[row]] == log->action[row];
        term->weight = agrees ? term->weight / log->probability[row] : 0;
    }
    term->weight = term->weight < LARGEST_WEIGHT ? term->weight : LARGEST_WEIGHT;

    /* A missing reward is foreseen, and the others of its pair correct for that. */
    double reward = self->level + self->model->reward[pair];
    term->seen = 0;
    if (!isnan(log->reward[row])) {
        reward += (log->reward[row] - reward) / study->rewarded[pair];
        term->seen = term->weight / study->rewarded[pair];
    }
    const double before = foreseen(self, row, step, insists ? log->action[row] : PPR_NONE);
    take_in(self, row);
    const double after = value_after(self, row, step, ending);
    term->slot = step + 1;
    term->value[PPR_WEIGHTED] = reward;
    term->value[PPR_ROBUST] = reward + study->domain->discount * after - before;
    term->terminal = ending == PPR_TERMINAL;
}

void ppr_person_terms(const ppr_study *study, const ppr_person *person, const uint32_t *policy,
                      ppr_term_sink *sink, void *user) {
    const ppr_fold *model = &study->folds[person->fold];
    forecast self = {study, model, person->log, policy, .level = model->usual_level};
    self.level = first_level(self);
    ppr_term term = {};
    for (size_t row = 0, step = 0; row < self.log->rows; row++) {
        const int32_t ending = ppr_study_ending(study, self.log, row, step);
        if (step == 0) {
            term = (ppr_term){.weight = 1, .value[PPR_ROBUST] = state_value(&self, row, 0)};
            sink(user, &term);
        }
        if (step < study->result.steps) {
            advance(&self, row, step, ending, &term);
            sink(user, &term);
        } else {
            take_in(&self, row);
        }
        step = ending == PPR_CONTINUES ? step + 1 : 0;
    }
}

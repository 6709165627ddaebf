/* The rows of a trial's log: whose they are, their order, and what each says. */
#include "base/context.h"
#include "base/random.h"
#include "base/sort.h"
#include "io/states.h"
#include "io/trial.h"

#include <math.h>

/* Enough rows to place an edge far more finely than it is then rounded. */
constexpr uint32_t LARGEST_SAMPLE = 100000;

enum { NO, YES };

typedef struct columns {
    ppr_column *action;
    ppr_column *reward;
    ppr_column *order;
    ppr_column *available;
    ppr_column *episode;
    ppr_column *probability;
} columns;

/* The state's columns are the sheet's first. */
static ppr_status ask(ppr_trial *self, columns *column) {
    const ppr_csv_trial *plan = &self->plan;
    ppr_sheet *sheet = &self->sheet;
    for (uint32_t i = 0; i < plan->state_count; i++) {
        ppr_column *part = nullptr;
        TRY(ppr_sheet_need(sheet, plan->state[i], &part));
    }
    TRY(ppr_sheet_need(sheet, plan->action, &column->action));
    TRY(ppr_sheet_need(sheet, plan->reward, &column->reward));
    TRY(ppr_sheet_need(sheet, plan->order, &column->order));
    TRY(ppr_sheet_need(sheet, plan->available, &column->available));
    TRY(ppr_sheet_need(sheet, plan->episode, &column->episode));
    return ppr_sheet_need(sheet, plan->probability, &column->probability);
}

static ppr_status group_by_person(ppr_trial *self, uint32_t *person) {
    const ppr_names *ids = &self->people.ids.names;
    self->ranking = NEW(&self->pool, uint32_t, ids->count);
    uint32_t *rank = NEW(&self->pool, uint32_t, ids->count);
    TRY(ppr_pool_check(&self->pool));
    for (uint32_t i = 0; i < ids->count; i++) {
        self->ranking[i] = i;
    }
    ppr_sort(self->ranking, ids->count, sizeof *self->ranking, ppr_code_before, ids);
    for (uint32_t i = 0; i < ids->count; i++) {
        rank[self->ranking[i]] = i;
    }
    for (uint32_t row = 0; row < self->sheet.rows; row++) {
        person[row] = rank[person[row]];
    }
    return ppr_group_rows(&self->pool, person, self->sheet.rows, ids->count, &self->turns);
}

static bool earlier(const void *a, const void *b, const void *order) {
    const uint32_t first = *(const uint32_t *)a;
    const uint32_t second = *(const uint32_t *)b;
    const double *when = order;
    return when[first] != when[second] ? when[first] < when[second] : first < second;
}

static ppr_status put_in_order(ppr_trial *self, const ppr_column *column) {
    const ppr_names *ids = &self->people.ids.names;
    TRY(ppr_column_order(&self->pool, column, &self->order));
    for (uint32_t rank = 0; rank < ids->count; rank++) {
        uint32_t *rows = &self->turns.rows[self->turns.first[rank]];
        const uint32_t count = self->turns.first[rank + 1] - self->turns.first[rank];
        ppr_sort(rows, count, sizeof *rows, earlier, self->order);
        for (uint32_t i = 1; i < count; i++) {
            if (self->order[rows[i]] == self->order[rows[i - 1]]) {
                return BAD_CELL(column, rows[i],
                                "'%.60s' is repeated: person '%.60s' also has it on line %u",
                                ppr_cell(column, rows[i]), ids->items[self->ranking[rank]],
                                self->sheet.lines[rows[i - 1]]);
            }
        }
        TRY(ppr_progress(self->pool.ctx, "sorting", rank + 1, ids->count));
    }
    return PPR_OK;
}

/* The idle action goes first, where learners look for it by default. */
static ppr_status read_actions(ppr_trial *self, const ppr_column *column) {
    ppr_labels labels = {.pool = &self->pool, .kind = PPR_CODES};
    TRY(ppr_labels_read(&labels, column, &self->action));
    if (labels.names.count == 0) {
        return BAD_CELL(column, 0, "the action is missing, here and in every other row");
    }
    uint32_t idle = 0;
    if (self->plan.idle != nullptr) {
        TRY(ppr_labels_find(&labels, self->plan.idle, &idle));
    }
    if (idle == PPR_NONE) {
        return FAIL(self->pool.ctx, PPR_ERROR_FORMAT,
                    "%s, column '%s': no row has the idle action '%s'; the actions are %s",
                    self->sheet.path, column->name, self->plan.idle,
                    ppr_names_list(&labels.names).text);
    }
    for (uint32_t i = 0; i < labels.names.count; i++) {
        const uint32_t label = i == 0 ? idle : i - (i <= idle);
        TRY(ppr_names_add(&self->pool, &self->actions, "action", labels.names.items[label]));
    }
    for (uint32_t row = 0; row < self->sheet.rows; row++) {
        const uint32_t label = self->action[row];
        self->action[row] = label == idle ? 0 : label + (label < idle);
    }
    return PPR_OK;
}

/* NO or YES for each row, or PPR_NONE. */
static ppr_status read_availability(ppr_trial *self, const ppr_column *column, uint32_t **flags) {
    const char *words[] = {"0", "1", "no", "yes", "n", "y", "f", "t"};
    ppr_labels labels = {.pool = &self->pool, .kind = PPR_VALUES};
    TRY(ppr_labels_declare(&labels,
                           &(ppr_names){.items = words, .count = sizeof words / sizeof *words}));
    TRY(ppr_labels_match(&labels, column, "a yes or a no", flags));
    for (uint32_t row = 0; row < self->sheet.rows; row++) {
        (*flags)[row] = (*flags)[row] == PPR_NONE ? PPR_NONE : (*flags)[row] % 2;
    }
    return PPR_OK;
}

static ppr_status leave_out(ppr_trial *self, const columns *column, const uint32_t *available) {
    ppr_context *ctx = self->pool.ctx;
    uint32_t kept = 0;
    for (uint32_t row = 0; row < self->sheet.rows; row++) {
        const uint32_t action = self->action[row];
        const uint32_t flag = available != nullptr ? available[row] : YES;
        if (action == PPR_NONE || flag == PPR_NONE) {
            ppr_context_fail(ctx, PPR_ERROR_FORMAT, "the value is missing");
        } else if (flag == NO && action != 0) {
            ppr_context_fail(ctx, PPR_ERROR_FORMAT, "the action is '%s' where %s allows only '%s'",
                             self->actions.items[action], self->plan.available,
                             self->actions.items[0]);
        } else {
            kept++;
            continue;
        }
        self->action[row] = PPR_NONE;
        ppr_blame_cell(flag == PPR_NONE ? column->available : column->action, row);
        TRY(ppr_note(&self->options, &self->sheet, row));
    }
    return kept > 0 ? PPR_OK
                    : FAIL(ctx, PPR_ERROR_FORMAT, "%s: every row was left out", self->sheet.path);
}

/* Makes each the chance of the action that was taken. */
static ppr_status read_probabilities(ppr_trial *self, const columns *column,
                                     const uint32_t *available) {
    const bool of_nudge = self->plan.chance_of == PPR_CHANCE_OF_NUDGE;
    if (of_nudge && self->actions.count > 2) {
        return INVALID(self->pool.ctx,
                       "the chance of a nudge does not give that of each action (%s); give the "
                       "chance of the action taken",
                       ppr_names_list(&self->actions).text);
    }
    if (column->probability != nullptr) {
        TRY(ppr_column_numbers(&self->pool, column->probability, &self->probability));
    } else {
        self->probability = NEW(&self->pool, double, self->sheet.rows);
        TRY(ppr_pool_check(&self->pool));
    }
    for (uint32_t row = 0; row < self->sheet.rows; row++) {
        double *chance = &self->probability[row];
        const double given = column->probability ? *chance : self->plan.constant_probability;
        const uint32_t action = self->action[row];
        *chance = of_nudge && action == 0 ? 1 - given : given;
        if (action == PPR_NONE || (available != nullptr && available[row] == NO)) {
            *chance = 1;
        } else if (*chance <= 0 || *chance > 1) {
            return BAD_CELL(column->probability ? column->probability : column->action, row,
                            "action '%s' was taken, so the chance of %s cannot be %.9g",
                            self->actions.items[action], of_nudge ? "a nudge" : "it", given);
        }
    }
    return PPR_OK;
}

/* Rows at which there was a choice, picked in a way that the file's order cannot change. */
static ppr_status draw_sample(ppr_trial *self, const uint32_t *available, ppr_sample *sample) {
    const uint32_t total = self->sheet.rows;
    uint32_t *rows = NEW(&self->pool, uint32_t, total < LARGEST_SAMPLE ? total : LARGEST_SAMPLE);
    TRY(ppr_pool_check(&self->pool));
    ppr_random random = ppr_random_start(0);
    uint32_t seen = 0;
    for (uint32_t turn = 0; turn < total; turn++) {
        const uint32_t row = self->turns.rows[turn];
        if (self->action[row] != PPR_NONE && (available == nullptr || available[row] == YES)) {
            const uint64_t slot =
                seen < LARGEST_SAMPLE ? seen : ppr_random_bits(&random) % (seen + 1ULL);
            seen++;
            if (slot < LARGEST_SAMPLE) {
                rows[slot] = row;
            }
        }
    }
    *sample = (ppr_sample){rows, seen < LARGEST_SAMPLE ? seen : LARGEST_SAMPLE, self->plan.bins};
    return PPR_OK;
}

static ppr_status read_states(ppr_trial *self, const columns *column, const uint32_t *available) {
    ppr_sample sample = {};
    TRY(draw_sample(self, available, &sample));
    TRY(ppr_variables_new(self->pool.ctx, &self->variables));
    self->state = NEW(&self->pool, uint32_t, self->sheet.rows);
    TRY(ppr_pool_check(&self->pool));
    if (available != nullptr) {
        TRY(ppr_variables_add_nominal(self->variables, self->plan.available,
                                      (const char *[]){"0", "1"}, 2, 0));
        for (uint32_t row = 0; row < self->sheet.rows; row++) {
            self->state[row] = available[row] == YES;
        }
    }
    for (uint32_t i = 0; i < self->plan.state_count; i++) {
        const ppr_column *part = self->sheet.columns[i];
        if (column->available == nullptr || part->position != column->available->position) {
            TRY(ppr_states_define(part, &self->options, self->plan.variables, sample,
                                  self->variables, self->state));
        }
    }
    return PPR_OK;
}

ppr_status ppr_trial_read_rows(ppr_trial *trial) {
    columns column = {};
    uint32_t *person = nullptr;
    uint32_t *available = nullptr;
    TRY(ask(trial, &column));
    TRY(ppr_people_join(&trial->people, &trial->options, &trial->sheet, &person));
    TRY(group_by_person(trial, person));
    if (column.order != nullptr) {
        TRY(put_in_order(trial, column.order));
    }
    if (column.episode != nullptr) {
        ppr_labels labels = {.pool = &trial->pool, .kind = PPR_VALUES};
        TRY(ppr_labels_read(&labels, column.episode, &trial->episode));
        TRY(ppr_need_codes(column.episode, trial->episode));
    }
    if (column.available != nullptr) {
        TRY(read_availability(trial, column.available, &available));
    }
    TRY(ppr_column_numbers(&trial->pool, column.reward, &trial->reward));
    TRY(read_actions(trial, column.action));
    TRY(leave_out(trial, &column, available));
    if (trial->plan.chance_of != PPR_CHANCE_UNSTATED) {
        TRY(read_probabilities(trial, &column, available));
    }
    return read_states(trial, &column, available);
}

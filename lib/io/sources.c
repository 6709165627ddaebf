/* Sources that are given as policies or as Q-values. */
#include "base/context.h"
#include "io/people.h"
#include "io/states.h"
#include "mdp/domain.h"

#include <math.h>

typedef struct reader {
    ppr_sheet sheet;
    ppr_people people;
    const ppr_domain *domain;
    ppr_column *state_column;
    ppr_column *action_column;
    ppr_column *value_column;
    uint32_t *state;
    uint32_t *action;
    double *value; /* Null for policies. */
    /* One person's knowledge, and the row + 1 that gave each state or pair. */
    uint32_t *policy;
    double *q;
    uint32_t *given;
    ppr_tasks *tasks;
} reader;

static ppr_status read_numbered_states(reader *self) {
    double *numbers = nullptr;
    TRY(ppr_column_known_numbers(&self->sheet.pool, self->state_column, &numbers));
    for (uint32_t row = 0; row < self->sheet.rows; row++) {
        const double number = numbers[row];
        if (number < 0 || number >= self->domain->states || number != floor(number)) {
            return BAD_CELL(self->state_column, row, "%.15g is not a state: those are 0 to %u",
                            number, self->domain->states - 1);
        }
        self->state[row] = (uint32_t)number;
    }
    return PPR_OK;
}

static ppr_status read_names(reader *self, const ppr_column *column, const ppr_names *names,
                             const char *what, uint32_t **codes) {
    ppr_labels labels = {.pool = &self->sheet.pool, .kind = PPR_VALUES};
    TRY(ppr_labels_declare(&labels, names));
    return ppr_labels_match(&labels, column, what, codes);
}

/* Without a `state` column, the first columns that were asked for are the state's variables. */
static ppr_status read_states(reader *self) {
    const ppr_domain *domain = self->domain;
    if (domain->state_names.count > 0) {
        TRY(read_names(self, self->state_column, &domain->state_names, "a state", &self->state));
        return ppr_need_codes(self->state_column, self->state);
    }
    self->state = NEW(&self->sheet.pool, uint32_t, self->sheet.rows);
    TRY(ppr_pool_check(&self->sheet.pool));
    if (self->state_column != nullptr) {
        return read_numbered_states(self);
    }
    for (uint32_t i = 0; i < domain->variables->names.count; i++) {
        TRY(ppr_states_extend(self->sheet.columns[i], &domain->variables->items[i], self->state));
    }
    return PPR_OK;
}

static ppr_status ask(reader *self) {
    const ppr_variables *variables =
        self->domain->state_names.count == 0 ? self->domain->variables : nullptr;
    for (uint32_t i = 0; variables != nullptr && i < variables->names.count; i++) {
        ppr_column *column = nullptr;
        TRY(ppr_sheet_need(&self->sheet, variables->items[i].name, &column));
    }
    TRY(ppr_sheet_need(&self->sheet, variables ? nullptr : "state", &self->state_column));
    TRY(ppr_sheet_need(&self->sheet, "action", &self->action_column));
    return ppr_sheet_want(&self->sheet, "value", &self->value_column);
}

static ppr_status take_row(reader *self, uint32_t row) {
    ppr_context *ctx = self->sheet.pool.ctx;
    const uint32_t state = self->state[row];
    const uint32_t action = self->action[row];
    if (action == PPR_NONE || (self->value != nullptr && isnan(self->value[row]))) {
        return PPR_OK;
    }
    if (ppr_domain_check_pair(ctx, self->domain, state, action) != PPR_OK) {
        return BAD_CELL(self->action_column, row, "%s", ppr_context_error(ctx));
    }
    const size_t at = self->value ? (size_t)state * self->domain->actions + action : state;
    if (self->given[at] != 0) {
        return BAD_CELL(self->action_column, row, "line %u already gives this person's %s %s",
                        self->sheet.lines[self->given[at] - 1],
                        self->value ? "value of" : "action in",
                        self->value ? ppr_pair_label(self->domain, at).text
                                    : ppr_state_label(self->domain, state).text);
    }
    self->given[at] = row + 1;
    if (self->value != nullptr) {
        self->q[at] = self->value[row];
    } else {
        self->policy[at] = action;
    }
    return PPR_OK;
}

static ppr_status add_source(reader *self, uint32_t person, const uint32_t *rows, uint32_t count) {
    uint32_t task = 0;
    TRY(ppr_people_add(&self->people, person, self->tasks, &task));
    if (count == 0) {
        return PPR_OK;
    }
    const size_t size = self->value ? ppr_domain_pairs(self->domain) : self->domain->states;
    for (size_t at = 0; at < size; at++) {
        self->given[at] = 0;
        if (self->value != nullptr) {
            self->q[at] = NAN;
        } else {
            self->policy[at] = PPR_NONE;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        TRY(take_row(self, rows[i]));
    }
    return self->value != nullptr ? ppr_tasks_set_values(self->tasks, task, self->q)
                                  : ppr_tasks_set_policy(self->tasks, task, self->policy);
}

static ppr_status read_sources(reader *self, const ppr_csv_options *options) {
    ppr_pool *pool = &self->sheet.pool;
    const ppr_domain *domain = self->domain;
    uint32_t *person = nullptr;
    TRY(ask(self));
    TRY(ppr_people_join(&self->people, options, &self->sheet, &person));
    TRY(read_states(self));
    TRY(read_names(self, self->action_column, &domain->action_names, "an action", &self->action));
    if (ppr_has(self->value_column)) {
        TRY(ppr_column_numbers(pool, self->value_column, &self->value));
    }
    const uint32_t people = self->people.ids.names.count;
    ppr_groups groups = {};
    TRY(ppr_group_rows(pool, person, self->sheet.rows, people, &groups));
    self->policy = NEW(pool, uint32_t, domain->states);
    self->q = NEW(pool, double, self->value ? ppr_domain_pairs(domain) : 0);
    self->given = NEW(pool, uint32_t, self->value ? ppr_domain_pairs(domain) : domain->states);
    TRY(ppr_pool_check(pool));
    TRY(ppr_tasks_new(pool->ctx, domain, self->people.variables, &self->tasks));
    for (uint32_t i = 0; i < people; i++) {
        const uint32_t first = groups.first[i];
        TRY(add_source(self, i, &groups.rows[first], groups.first[i + 1] - first));
        TRY(ppr_progress(pool->ctx, "making tasks", i + 1, people));
    }
    return PPR_OK;
}

ppr_status ppr_csv_read_sources(ppr_context *context, const char *path,
                                const ppr_csv_options *options, const ppr_domain *domain,
                                ppr_tasks **sources) {
    REQUIRE(context, context);
    REQUIRE(context, path);
    REQUIRE(context, domain);
    REQUIRE(context, sources);
    ppr_csv_options chosen;
    TRY(ppr_csv_options_read(context, options, &chosen));
    reader self = {.sheet = {.pool.ctx = context, .path = path},
                   .people = ppr_people_start(context),
                   .domain = domain};
    const ppr_status status = read_sources(&self, &chosen);
    ppr_people_clear(&self.people);
    ppr_pool_clear(&self.sheet.pool);
    return HAND_OVER(status, self.tasks, sources);
}

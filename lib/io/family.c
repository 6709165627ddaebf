/* A folder of four tables that describes a family of tasks. */
#include "base/context.h"
#include "base/number.h"
#include "io/transitions.h"
#include "mdp/domain.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { SOURCE, TARGET, ROLES };
enum { STATE, ACTION, NEXT_STATE, RULE_PARTS };

typedef struct family {
    ppr_pool pool;
    const char *folder;
    ppr_people people;
    uint32_t *role; /* For each task. */
    ppr_transitions transitions;
    ppr_sheet starts;
    ppr_sheet rewards;
    uint32_t *rule[RULE_PARTS]; /* Null where the column is absent. */
    double *rule_reward;
    ppr_groups rules; /* By task; those for every task come last. */
    ppr_domain *base;
    ppr_tasks *sets[ROLES];
} family;

static ppr_status locate(family *self, const char *name, ppr_sheet *sheet) {
    const size_t length = strlen(self->folder);
    const size_t size = length + strlen(name) + 2;
    char *path = NEW(&self->pool, char, size);
    TRY(ppr_pool_check(&self->pool));
    const bool slash = length > 0 && self->folder[length - 1] != '/';
    ppr_format(path, size, "%s%s%s", self->folder, slash ? "/" : "", name);
    sheet->path = path;
    sheet->pool.ctx = self->pool.ctx;
    return PPR_OK;
}

static ppr_status read_tasks(family *self) {
    ppr_csv_options options;
    ppr_csv_options_init(&options, sizeof options);
    ppr_column *role = nullptr;
    TRY(locate(self, "tasks.csv", &self->people.sheet));
    TRY(ppr_sheet_need(&self->people.sheet, "role", &role));
    TRY(ppr_people_read(&self->people, &options));
    const char *words[ROLES] = {"source", "target"};
    ppr_labels roles = {.pool = &self->pool};
    TRY(ppr_labels_declare(&roles, &(ppr_names){.items = words, .count = ROLES}));
    TRY(ppr_labels_match(&roles, role, "a role", &self->role));
    return ppr_need_codes(role, self->role);
}

static ppr_status read_starts(family *self, double *starts) {
    ppr_sheet *sheet = &self->starts;
    ppr_column *state_column = nullptr;
    ppr_column *chance_column = nullptr;
    uint32_t *state = nullptr;
    double *chance = nullptr;
    TRY(locate(self, "starts.csv", sheet));
    TRY(ppr_sheet_need(sheet, "state", &state_column));
    TRY(ppr_sheet_need(sheet, "probability", &chance_column));
    TRY(ppr_sheet_read(sheet, false));
    TRY(ppr_labels_match(&self->transitions.states, state_column, "a state in transitions.csv",
                         &state));
    TRY(ppr_need_codes(state_column, state));
    TRY(ppr_column_chances(&self->pool, chance_column, &chance));
    double sum = 0;
    for (uint32_t row = 0; row < sheet->rows; row++) {
        starts[state[row]] += chance[row];
        sum += chance[row];
    }
    if (fabs(sum - 1) > PPR_SUM_TOLERANCE) {
        return BAD_CELL(chance_column, sheet->rows - 1, "the probabilities sum to %.9g, not 1",
                        sum);
    }
    return PPR_OK;
}

static ppr_status read_rewards(family *self) {
    static const char names[RULE_PARTS][12] = {"state", "action", "next_state"};
    ppr_transitions *table = &self->transitions;
    ppr_sheet *sheet = &self->rewards;
    TRY(locate(self, "rewards.csv", sheet));
    if (table->reward != nullptr && access(sheet->path, F_OK) != 0 && errno == ENOENT) {
        return ppr_group_rows(&self->pool, nullptr, 0, table->tasks, &self->rules);
    }
    ppr_column *task_column = nullptr;
    ppr_column *reward_column = nullptr;
    ppr_column *parts[RULE_PARTS] = {};
    TRY(ppr_sheet_need(sheet, "task", &task_column));
    TRY(ppr_sheet_need(sheet, "reward", &reward_column));
    for (int part = 0; part < RULE_PARTS; part++) {
        TRY(ppr_sheet_want(sheet, names[part], &parts[part]));
    }
    TRY(ppr_sheet_read(sheet, table->reward != nullptr));
    for (int part = 0; part < RULE_PARTS; part++) {
        if (ppr_has(parts[part])) {
            TRY(ppr_labels_match(part == ACTION ? &table->actions : &table->states, parts[part],
                                 part == ACTION ? "an action in transitions.csv"
                                                : "a state in transitions.csv",
                                 &self->rule[part]));
        }
    }
    uint32_t *task = nullptr;
    TRY(ppr_labels_match(&self->people.ids, task_column, "a task in tasks.csv", &task));
    TRY(ppr_column_known_numbers(&self->pool, reward_column, &self->rule_reward));
    return ppr_group_rows(&self->pool, task, sheet->rows, table->tasks, &self->rules);
}

/* Rules for every task are not in the base, since a task's own rows would replace them. */
static ppr_status add_rules(const family *self, uint32_t task, ppr_pool *pool, ppr_model *model) {
    const uint32_t *first = self->rules.first;
    const uint32_t shared = self->transitions.tasks;
    const uint32_t own = first[task + 1] - first[task];
    const uint32_t count = own + first[shared + 1] - first[shared];
    uint32_t *parts[RULE_PARTS] = {};
    for (int part = 0; part < RULE_PARTS; part++) {
        parts[part] = NEW(pool, uint32_t, count);
    }
    double *reward = NEW(pool, double, count);
    TRY(ppr_pool_check(pool));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = self->rules.rows[i < own ? first[task] + i : first[shared] + i - own];
        for (int part = 0; part < RULE_PARTS; part++) {
            const uint32_t *codes = self->rule[part];
            parts[part][i] = codes != nullptr && codes[row] != PPR_NONE ? codes[row] : PPR_ANY;
        }
        reward[i] = self->rule_reward[row];
    }
    model->rules = count;
    model->rule_state = parts[STATE];
    model->rule_action = parts[ACTION];
    model->rule_next_state = parts[NEXT_STATE];
    model->rule_reward = reward;
    return PPR_OK;
}

static ppr_status add_task(const family *self, uint32_t task, ppr_pool *pool) {
    ppr_model changes;
    TRY(ppr_transitions_model(&self->transitions, task, pool, &changes));
    if (changes.rows == 0 && self->base->dynamics != PPR_DYNAMICS_TABLE) {
        return FAIL(pool->ctx, PPR_ERROR_FORMAT, "transitions.csv has no rows for it");
    }
    TRY(add_rules(self, task, pool, &changes));
    ppr_tasks *set = self->sets[self->role[task]];
    uint32_t index = 0;
    ppr_domain *model = nullptr;
    TRY(ppr_people_add(&self->people, task, set, &index));
    TRY(ppr_domain_vary(pool->ctx, self->base, &changes, &model));
    const ppr_status status = ppr_tasks_set_model(set, index, model);
    ppr_domain_free(model);
    return status;
}

static ppr_status read_family(family *self, const ppr_domain_options *options) {
    ppr_context *ctx = self->pool.ctx;
    ppr_transitions *table = &self->transitions;
    TRY(read_tasks(self));
    TRY(locate(self, "transitions.csv", &table->sheet));
    TRY(ppr_transitions_read(table, &self->people.ids));
    double *starts = NEW(&self->pool, double, table->states.names.count);
    TRY(ppr_pool_check(&self->pool));
    TRY(read_starts(self, starts));
    TRY(read_rewards(self));
    TRY(ppr_transitions_domain(table, options, starts, &self->base));
    for (int role = 0; role < ROLES; role++) {
        TRY(ppr_tasks_new(ctx, self->base->bare, self->people.variables, &self->sets[role]));
    }
    for (uint32_t task = 0; task < table->tasks; task++) {
        ppr_pool pool = {.ctx = ctx};
        const ppr_status status = add_task(self, task, &pool);
        ppr_pool_clear(&pool);
        TRY_AT(ctx, status, "%s, task '%s'", self->folder, self->people.ids.names.items[task]);
        TRY(ppr_progress(ctx, "making tasks", task + 1, table->tasks));
    }
    return PPR_OK;
}

ppr_status ppr_csv_read_family(ppr_context *context, const char *folder,
                               const ppr_domain_options *options, ppr_tasks **sources,
                               ppr_tasks **targets) {
    REQUIRE(context, context);
    REQUIRE(context, folder);
    REQUIRE(context, sources);
    REQUIRE(context, targets);
    family self = {.pool.ctx = context, .folder = folder, .people = ppr_people_start(context)};
    const ppr_status status = read_family(&self, options);
    if (status == PPR_OK) {
        *sources = self.sets[SOURCE];
        *targets = self.sets[TARGET];
    } else {
        ppr_tasks_free(self.sets[SOURCE]);
        ppr_tasks_free(self.sets[TARGET]);
    }
    ppr_domain_free(self.base);
    ppr_pool_clear(&self.rewards.pool);
    ppr_pool_clear(&self.starts.pool);
    ppr_pool_clear(&self.transitions.sheet.pool);
    ppr_people_clear(&self.people);
    ppr_pool_clear(&self.pool);
    return status;
}

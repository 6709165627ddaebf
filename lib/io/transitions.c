#include "io/transitions.h"

#include "base/sized.h"
#include "mdp/domain.h"

#include <math.h>

static size_t pair_of(const ppr_transitions *table, uint32_t row) {
    return (size_t)table->state[row] * table->actions.names.count + table->action[row];
}

static size_t pairs_of(const ppr_transitions *table) {
    return (size_t)table->states.names.count * table->actions.names.count;
}

static ppr_status read_names(ppr_transitions *table, ppr_label_kind kind) {
    ppr_pool *pool = &table->sheet.pool;
    table->states = (ppr_labels){.pool = pool, .kind = kind};
    table->actions = table->states;
    TRY(ppr_labels_gather(&table->states, table->state_column, &table->state));
    TRY(ppr_labels_read(&table->states, table->next_column, &table->next));
    ppr_labels_recode(&table->states, table->state, table->sheet.rows);
    TRY(ppr_labels_read(&table->actions, table->action_column, &table->action));
    TRY(ppr_need_codes(table->state_column, table->state));
    TRY(ppr_need_codes(table->action_column, table->action));
    TRY(ppr_need_codes(table->next_column, table->next));
    TRY_AT(pool->ctx,
           ppr_check_limit(pool->ctx, "pairs of a state and an action", pairs_of(table),
                           PPR_MAX_PAIRS),
           "%s", table->sheet.path);
    return PPR_OK;
}

/* Finds the first row of a state and action whose chances do not sum to 1, or else PPR_NONE. The
 * domain would refuse it too, but could not name the line. */
static ppr_status find_bad_sum(ppr_transitions *table, uint32_t *bad, double *sum) {
    ppr_pool *pool = &table->sheet.pool;
    double *sums = NEW(pool, double, pairs_of(table));
    TRY(ppr_pool_check(pool));
    *bad = PPR_NONE;
    for (uint32_t task = 0; task <= table->tasks && *bad == PPR_NONE; task++) {
        const uint32_t *rows = &table->by_task.rows[table->by_task.first[task]];
        const uint32_t count = table->by_task.first[task + 1] - table->by_task.first[task];
        for (uint32_t i = 0; i < count; i++) {
            sums[pair_of(table, rows[i])] = 0;
        }
        for (uint32_t i = 0; i < count; i++) {
            sums[pair_of(table, rows[i])] += table->probability[rows[i]];
        }
        for (uint32_t i = 0; i < count && *bad == PPR_NONE; i++) {
            *sum = sums[pair_of(table, rows[i])];
            *bad = fabs(*sum - 1) > PPR_SUM_TOLERANCE ? rows[i] : PPR_NONE;
        }
    }
    ppr_pool_release(pool, sums);
    return PPR_OK;
}

/* With exact names: whether each state that shares its letters with another has rows of its own and
 * is led to, as a slip of the pen would not. */
static ppr_status twins_are_states(ppr_transitions *table, bool *real) {
    const ppr_names *names = &table->states.names;
    uint8_t *uses = NEW(&table->sheet.pool, uint8_t, names->count);
    TRY(ppr_pool_check(&table->sheet.pool));
    for (uint32_t row = 0; row < table->sheet.rows; row++) {
        uses[table->state[row]] |= 1U;
        uses[table->next[row]] |= 2U;
    }
    *real = true;
    for (uint32_t state = 0; state < names->count; state++) {
        *real &= uses[state] == 3 || !ppr_labels_has_twin(&table->states, state);
    }
    return PPR_OK;
}

/* "a" and "A" are one name, unless the table makes sense only with them apart. */
static ppr_status name_rows(ppr_transitions *table) {
    uint32_t bad = PPR_NONE;
    double sum = 0;
    TRY(read_names(table, PPR_NAMES));
    TRY(find_bad_sum(table, &bad, &sum));
    const bool twins = table->states.names.count < table->states.spellings.count;
    if (bad == PPR_NONE && !twins) {
        return PPR_OK;
    }
    uint32_t bad_apart = PPR_NONE;
    double sum_apart = 0;
    bool real = false;
    TRY(read_names(table, PPR_EXACT_NAMES));
    TRY(find_bad_sum(table, &bad_apart, &sum_apart));
    TRY(twins_are_states(table, &real));
    if (bad_apart == PPR_NONE && (real || bad != PPR_NONE)) {
        return PPR_OK;
    }
    if (bad == PPR_NONE) {
        return read_names(table, PPR_NAMES);
    }
    return BAD_CELL(table->probability_column, bad,
                    "the probabilities of state '%.60s', action '%.60s' sum to %.9g, not 1",
                    ppr_cell(table->state_column, bad), ppr_cell(table->action_column, bad), sum);
}

static ppr_status group_by_task(ppr_transitions *table, ppr_labels *tasks) {
    const ppr_column *column = table->task_column;
    uint32_t *task = nullptr;
    if (ppr_has(column) && tasks != nullptr) {
        TRY(ppr_labels_match(tasks, column, "a task in tasks.csv", &task));
    } else if (ppr_has(column)) {
        const char *cell = column->cells;
        for (uint32_t row = 0; row < table->sheet.rows; row++, cell = ppr_next_cell(cell)) {
            if (!ppr_is_missing(cell)) {
                return BAD_CELL(column, row,
                                "this row is for task '%.60s' alone, so the file can be read only "
                                "as part of a family",
                                cell);
            }
        }
    }
    table->tasks = tasks != nullptr ? tasks->names.count : 0;
    return ppr_group_rows(&table->sheet.pool, task, table->sheet.rows, table->tasks,
                          &table->by_task);
}

ppr_status ppr_transitions_read(ppr_transitions *table, ppr_labels *tasks) {
    ppr_sheet *sheet = &table->sheet;
    TRY(ppr_sheet_need(sheet, "state", &table->state_column));
    TRY(ppr_sheet_need(sheet, "action", &table->action_column));
    TRY(ppr_sheet_need(sheet, "next_state", &table->next_column));
    TRY(ppr_sheet_need(sheet, "probability", &table->probability_column));
    TRY((tasks ? ppr_sheet_want : ppr_sheet_need)(sheet, "reward", &table->reward_column));
    TRY(ppr_sheet_want(sheet, "task", &table->task_column));
    TRY(ppr_sheet_read(sheet, false));
    TRY(ppr_column_chances(&sheet->pool, table->probability_column, &table->probability));
    if (ppr_has(table->reward_column)) {
        TRY(ppr_column_known_numbers(&sheet->pool, table->reward_column, &table->reward));
    }
    TRY(group_by_task(table, tasks));
    return name_rows(table);
}

ppr_status ppr_transitions_model(const ppr_transitions *table, uint32_t task, ppr_pool *pool,
                                 ppr_model *model) {
    const uint32_t *rows = &table->by_task.rows[table->by_task.first[task]];
    const uint32_t count = table->by_task.first[task + 1] - table->by_task.first[task];
    uint32_t *state = NEW(pool, uint32_t, count);
    uint32_t *action = NEW(pool, uint32_t, count);
    uint32_t *next = NEW(pool, uint32_t, count);
    double *probability = NEW(pool, double, count);
    double *reward = NEW(pool, double, count);
    TRY(ppr_pool_check(pool));
    for (uint32_t i = 0; i < count; i++) {
        state[i] = table->state[rows[i]];
        action[i] = table->action[rows[i]];
        next[i] = table->next[rows[i]];
        probability[i] = table->probability[rows[i]];
        reward[i] = table->reward != nullptr ? table->reward[rows[i]] : 0;
    }
    *model = (ppr_model){.size = sizeof *model,
                         .rows = count,
                         .state = state,
                         .action = action,
                         .next_state = next,
                         .probability = probability,
                         .reward = reward};
    return PPR_OK;
}

ppr_status ppr_transitions_domain(ppr_transitions *table, const ppr_domain_options *theirs,
                                  const double *starts, ppr_domain **domain) {
    ppr_pool *pool = &table->sheet.pool;
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    TRY(ppr_sized_read(pool->ctx, "ppr_domain_options", theirs, &options));
    if (options.variables || options.state_names || options.action_names || options.available ||
        options.starts || options.states > 0 || options.actions > 0) {
        return INVALID(pool->ctx, "the options may set only the discount, horizon and noise: the "
                                  "rest comes from the files");
    }
    uint8_t *available = NEW(pool, uint8_t, pairs_of(table));
    TRY(ppr_pool_check(pool));
    for (uint32_t row = 0; row < table->sheet.rows; row++) {
        available[pair_of(table, row)] = 1;
    }
    options.states = table->states.names.count;
    options.state_names = table->states.names.items;
    options.actions = table->actions.names.count;
    options.action_names = table->actions.names.items;
    options.available = available;
    options.starts = starts;
    ppr_model model;
    TRY(ppr_transitions_model(table, table->tasks, pool, &model));
    return ppr_domain_new(pool->ctx, &options, &model, domain);
}

ppr_status ppr_csv_read_domain(ppr_context *context, const char *path,
                               const ppr_domain_options *options, ppr_domain **domain) {
    REQUIRE(context, context);
    REQUIRE(context, path);
    REQUIRE(context, domain);
    ppr_transitions table = {.sheet = {.pool.ctx = context, .path = path}};
    ppr_status status = ppr_transitions_read(&table, nullptr);
    if (status == PPR_OK) {
        status = ppr_transitions_domain(&table, options, nullptr, domain);
    }
    ppr_pool_clear(&table.sheet.pool);
    return status;
}

#include "io/people.h"

#include "base/number.h"

#include <math.h>

void ppr_people_clear(ppr_people *people) {
    ppr_variables_free(people->variables);
    ppr_pool_clear(&people->sheet.pool);
    ppr_pool_clear(&people->pool);
}

static ppr_status read_sheet(ppr_people *people, const ppr_csv_options *options, ppr_sheet *sheet) {
    REQUIRE(people->pool.ctx, options->id);
    TRY(ppr_sheet_need(sheet, options->id, &people->id));
    people->home = sheet;
    people->first = sheet->count;
    for (uint32_t i = 0; options->features != nullptr && i < options->feature_count; i++) {
        ppr_column *column = nullptr;
        TRY(ppr_sheet_need(sheet, options->features[i], &column));
    }
    TRY(ppr_sheet_read(sheet, false));
    people->count = sheet->count - people->first;
    return PPR_OK;
}

/* A person's rows must agree on a feature, though some may leave it out. */
static ppr_status read_feature(ppr_people *people, const ppr_csv_options *options, ppr_pool *pool,
                               uint32_t feature, const uint32_t *person) {
    const ppr_sheet *sheet = people->home;
    const ppr_column *column = sheet->columns[people->first + feature];
    ppr_readings readings = {};
    TRY(ppr_read_variable(pool, column, options, false, &readings));
    TRY(ppr_add_feature(people->variables, column, &readings));
    uint32_t *told = NEW(pool, uint32_t, people->ids.names.count);
    TRY(ppr_pool_check(pool));
    for (uint32_t row = 0; row < sheet->rows; row++) {
        double *kept = &people->features[(size_t)person[row] * people->count + feature];
        const double value = readings.values[row];
        if (isnan(*kept)) {
            *kept = value;
            told[person[row]] = row;
        } else if (!isnan(value) && value != *kept) {
            const uint32_t earlier = told[person[row]];
            return BAD_CELL(column, row,
                            "'%s' has '%.60s' here and '%.60s' on line %u; a feature must be the "
                            "same in all of a person's rows",
                            people->ids.names.items[person[row]], ppr_cell(column, row),
                            ppr_cell(column, earlier), sheet->lines[earlier]);
        }
    }
    return PPR_OK;
}

static ppr_status read_features(ppr_people *people, const ppr_csv_options *options,
                                const uint32_t *person) {
    ppr_context *ctx = people->pool.ctx;
    TRY_AT(ctx, ppr_check_limit(ctx, "tasks", people->ids.names.count, PPR_MAX_TASKS), "%s",
           people->home->path);
    TRY(ppr_variables_new(ctx, &people->variables));
    const size_t cells = (size_t)people->ids.names.count * people->count;
    people->features = NEW(&people->pool, double, cells);
    TRY(ppr_pool_check(&people->pool));
    for (size_t i = 0; i < cells; i++) {
        people->features[i] = NAN;
    }
    for (uint32_t feature = 0; feature < people->count; feature++) {
        ppr_pool pool = {.ctx = ctx};
        const ppr_status status = read_feature(people, options, &pool, feature, person);
        ppr_pool_clear(&pool);
        TRY(status);
    }
    return PPR_OK;
}

static ppr_status read_ids(ppr_people *people, ppr_label_kind kind, uint32_t **person) {
    people->ids = (ppr_labels){.pool = &people->pool, .kind = kind};
    TRY(ppr_labels_read(&people->ids, people->id, person));
    return ppr_need_codes(people->id, *person);
}

ppr_status ppr_people_read(ppr_people *people, const ppr_csv_options *options) {
    ppr_sheet *sheet = &people->sheet;
    uint32_t *person = nullptr;
    sheet->keep_rest = options->features == nullptr;
    TRY(read_sheet(people, options, sheet));
    TRY(read_ids(people, PPR_EXACT_NAMES, &person));
    for (uint32_t row = 0; row < sheet->rows; row++) {
        if (person[row] != row) {
            return BAD_CELL(people->id, row, "'%.60s' is also on line %u",
                            ppr_cell(people->id, row), sheet->lines[person[row]]);
        }
    }
    return read_features(people, options, person);
}

ppr_status ppr_people_join(ppr_people *people, const ppr_csv_options *options, ppr_sheet *main,
                           uint32_t **person) {
    if (options->people == nullptr) {
        TRY(read_sheet(people, options, main));
        TRY(ppr_check_nominal(options, main, main));
        TRY(read_ids(people, PPR_NAMES, person));
        /* A row of nobody's, marked NA, must not become a person. */
        const ppr_names *ids = &people->ids.names;
        for (uint32_t row = 0; row < main->rows; row++) {
            (*person)[row] = ppr_is_missing(ids->items[(*person)[row]]) ? PPR_NONE : (*person)[row];
        }
        TRY(ppr_need_codes(people->id, *person));
        return read_features(people, options, *person);
    }
    ppr_column *id = nullptr;
    people->sheet.path = options->people;
    TRY(ppr_people_read(people, options));
    TRY(ppr_sheet_need(main, options->id, &id));
    TRY(ppr_check_nominal(options, main, &people->sheet));
    TRY(ppr_sheet_read(main, false));
    ppr_label what = {};
    ppr_format(what.text, sizeof what.text, "an id in %s", options->people);
    TRY(ppr_labels_match(&people->ids, id, what.text, person));
    return ppr_need_codes(id, *person);
}

ppr_status ppr_people_add(const ppr_people *people, uint32_t person, ppr_tasks *tasks,
                          uint32_t *task) {
    return ppr_tasks_add(tasks, people->ids.names.items[person],
                         &people->features[(size_t)person * people->count], task);
}

ppr_status ppr_group_rows(ppr_pool *pool, const uint32_t *codes, uint32_t rows, uint32_t count,
                          ppr_groups *groups) {
    uint32_t *first = NEW(pool, uint32_t, count + 3ULL);
    uint32_t *sorted = NEW(pool, uint32_t, rows);
    TRY(ppr_pool_check(pool));
    for (uint32_t row = 0; row < rows; row++) {
        first[(codes != nullptr && codes[row] != PPR_NONE ? codes[row] : count) + 2]++;
    }
    for (uint32_t code = 0; code <= count; code++) {
        first[code + 2] += first[code + 1];
    }
    for (uint32_t row = 0; row < rows; row++) {
        sorted[first[(codes != nullptr && codes[row] != PPR_NONE ? codes[row] : count) + 1]++] =
            row;
    }
    *groups = (ppr_groups){.first = first, .rows = sorted};
    return PPR_OK;
}

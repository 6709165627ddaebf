/* A column that orders rows: numbers, or dates and times. */
#include "base/context.h"
#include "io/dates.h"
#include "io/sheet.h"

static ppr_status read_moment(const ppr_column *column, uint32_t row, const char *cell,
                              const ppr_moment *first, ppr_moment *moment) {
    if (ppr_is_missing(cell)) {
        return BAD_CELL(column, row, "the value is missing, so the row has no place in the order");
    }
    if (!ppr_parse_moment(cell, moment)) {
        return BAD_CELL(column, row, "'%.60s' is not a date or time such as 2024-01-31 18:30",
                        cell);
    }
    if (moment->has_date != first->has_date || moment->has_zone != first->has_zone) {
        return BAD_CELL(column, row,
                        "'%.60s' cannot be compared with '%.60s' on line %u: only one has a %s",
                        cell, column->cells, column->sheet->lines[0],
                        moment->has_date != first->has_date ? "date" : "time zone");
    }
    return PPR_OK;
}

/* Writes each row's time under the first layout that has fitted all rows so far. *layouts shrinks
 * as rows rule layouts out, so the times are right only if it ends as it began. */
static ppr_status read_moments(const ppr_column *column, const ppr_moment *first, unsigned *layouts,
                               double *values, uint32_t *unclear) {
    const char *cell = column->cells;
    *unclear = PPR_NONE;
    for (uint32_t row = 0; row < column->sheet->rows; row++, cell = ppr_next_cell(cell)) {
        ppr_moment moment = {};
        TRY(read_moment(column, row, cell, first, &moment));
        *layouts &= moment.layouts;
        if (*layouts == 0) {
            return BAD_CELL(column, row,
                            "'%.60s' has its day and month in another order than the dates above",
                            cell);
        }
        values[row] = moment.seconds[__builtin_ctz(*layouts)];
        for (unsigned layout = 0; layout < PPR_LAYOUTS && *unclear == PPR_NONE; layout++) {
            if ((*layouts >> layout & 1U) != 0 && moment.seconds[layout] != values[row]) {
                *unclear = row;
            }
        }
    }
    return ppr_progress(column->sheet->pool.ctx, "converting columns", 0, 0);
}

ppr_status ppr_column_order(ppr_pool *pool, const ppr_column *column, double **values) {
    ppr_moment first = {};
    if (!ppr_parse_moment(column->cells, &first) && ppr_column_census(column).numbers > 0) {
        return ppr_column_known_numbers(pool, column, values);
    }
    *values = NEW(pool, double, column->sheet->rows);
    TRY(ppr_pool_check(pool));
    unsigned layouts = (1U << PPR_LAYOUTS) - 1;
    uint32_t unclear = PPR_NONE;
    for (unsigned before = 0; before != layouts;) {
        before = layouts;
        TRY(read_moments(column, &first, &layouts, *values, &unclear));
    }
    if (unclear != PPR_NONE) {
        return BAD_CELL(column, unclear,
                        "the date '%.60s' is ambiguous, and no other row shows which number is "
                        "the day; write dates as 2024-01-31",
                        ppr_cell(column, unclear));
    }
    return PPR_OK;
}

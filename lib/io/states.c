#include "io/states.h"

#include "base/number.h"
#include "base/sort.h"
#include "io/bins.h"

#include <math.h>

/* A column with no more numbers than this, each seen a few times, keeps them as they are. */
constexpr uint32_t FEW_VALUES = 8;
constexpr uint32_t FEW_TIMES = 3;

static ppr_status read_as(ppr_pool *pool, const ppr_column *column, const ppr_definition *variable,
                          double **values) {
    if (variable->numeric) {
        return ppr_column_numbers(pool, column, values);
    }
    ppr_labels labels = {.pool = pool, .kind = PPR_VALUES};
    uint32_t *codes = nullptr;
    TRY(ppr_labels_declare(&labels, &variable->labels));
    TRY(ppr_labels_match(&labels, column, "one of the labels already defined", &codes));
    return ppr_codes_as_values(pool, codes, column->sheet->rows, values);
}

static ppr_status extend(const ppr_column *column, const ppr_definition *variable,
                         const double *values, uint32_t *states) {
    for (uint32_t row = 0; row < column->sheet->rows; row++) {
        const uint32_t level = ppr_definition_level(variable, values[row]);
        if (level == PPR_NONE) {
            return BAD_CELL(column, row,
                            "the value is missing, and the variable was defined with no level for "
                            "that");
        }
        /* If this wraps round, the domain will refuse so many states. */
        states[row] = states[row] * variable->levels + level;
    }
    return PPR_OK;
}

ppr_status ppr_states_extend(const ppr_column *column, const ppr_definition *variable,
                             uint32_t *states) {
    ppr_pool pool = {.ctx = column->sheet->pool.ctx};
    double *values = nullptr;
    ppr_status status = read_as(&pool, column, variable, &values);
    if (status == PPR_OK) {
        status = extend(column, variable, values, states);
    }
    ppr_pool_clear(&pool);
    return status;
}

static bool rising(const void *a, const void *b, const void *) {
    return *(const double *)a < *(const double *)b;
}

static uint32_t position(const double *items, uint32_t count, double value) {
    uint32_t at = 0;
    while (at < count && items[at] != value) {
        at++;
    }
    return at;
}

/* Turns numbers into labels, if they take few values. */
static ppr_status label_if_few(ppr_pool *pool, uint32_t rows, ppr_readings *readings) {
    double seen[FEW_VALUES + 1];
    uint32_t count = 0;
    for (uint32_t row = 0; row < rows && count <= FEW_VALUES; row++) {
        const double value = readings->values[row];
        if (!isnan(value) && position(seen, count, value) == count) {
            seen[count++] = value;
        }
    }
    if (count > FEW_VALUES || (count > 2 && rows < FEW_TIMES * count)) {
        return PPR_OK;
    }
    ppr_sort(seen, count, sizeof *seen, rising, nullptr);
    for (uint32_t i = 0; i < count; i++) {
        TRY(ppr_names_add(pool, &readings->labels, "label", ppr_number_text(seen[i]).text));
    }
    for (uint32_t row = 0; row < rows; row++) {
        double *value = &readings->values[row];
        *value = isnan(*value) ? *value : position(seen, count, *value);
    }
    return PPR_OK;
}

static ppr_status add_bins(ppr_pool *pool, const char *name, const double *values,
                           ppr_sample sample, uint32_t flags, ppr_variables *variables) {
    double *sorted = NEW(pool, double, sample.count);
    double *edges = NEW(pool, double, sample.count);
    TRY(ppr_pool_check(pool));
    uint32_t known = 0;
    for (uint32_t i = 0; i < sample.count; i++) {
        sorted[known] = values[sample.rows[i]];
        known += isnan(sorted[known]) ? 0U : 1U;
    }
    ppr_sort(sorted, known, sizeof *sorted, rising, nullptr);
    const uint32_t count = ppr_choose_edges(sorted, known, sample.bins, edges);
    return ppr_variables_add_numeric(variables, name, edges, count, flags);
}

static ppr_status define_anew(ppr_pool *pool, const ppr_column *column,
                              const ppr_csv_options *options, ppr_sample sample,
                              ppr_variables *variables, uint32_t *states) {
    const uint32_t rows = column->sheet->rows;
    ppr_readings readings = {};
    TRY(ppr_read_variable(pool, column, options, false, &readings));
    if (readings.labels.count == 0) {
        TRY(label_if_few(pool, rows, &readings));
    }
    uint32_t flags = 0;
    for (uint32_t row = 0; row < rows && flags == 0; row++) {
        flags = isnan(readings.values[row]) ? (uint32_t)PPR_MAY_BE_MISSING : 0U;
    }
    const ppr_names *labels = &readings.labels;
    TRY(labels->count > 0
            ? ppr_variables_add_nominal(variables, column->name, labels->items, labels->count,
                                        flags)
            : add_bins(pool, column->name, readings.values, sample, flags, variables));
    return extend(column, &variables->items[variables->names.count - 1], readings.values, states);
}

ppr_status ppr_states_define(const ppr_column *column, const ppr_csv_options *options,
                             const ppr_variables *earlier, ppr_sample sample,
                             ppr_variables *variables, uint32_t *states) {
    const uint32_t index = ppr_variables_find(earlier, column->name);
    if (index == PPR_NONE) {
        ppr_pool pool = {.ctx = column->sheet->pool.ctx};
        const ppr_status status = define_anew(&pool, column, options, sample, variables, states);
        ppr_pool_clear(&pool);
        return status;
    }
    const ppr_definition *old = &earlier->items[index];
    const uint32_t flags = old->may_be_missing ? PPR_MAY_BE_MISSING : 0;
    TRY(old->numeric
            ? ppr_variables_add_numeric(variables, old->name, old->edges, old->edge_count, flags)
            : ppr_variables_add_nominal(variables, old->name, old->labels.items, old->labels.count,
                                        flags));
    return ppr_states_extend(column, old, states);
}

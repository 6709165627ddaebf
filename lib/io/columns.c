#include "io/columns.h"

#include "base/context.h"
#include "base/sized.h"

#include <math.h>

void ppr_csv_options_init(ppr_csv_options *options, size_t size) {
    ppr_sized_init(options, size, &(ppr_csv_options){.size = sizeof *options, .id = "task"});
}

ppr_status ppr_check_columns(ppr_context *ctx, const char *what, const char *const *names,
                             uint32_t count) {
    TRY(ppr_check_limit(ctx, "columns", count, PPR_MAX_VARIABLES));
    if (names != nullptr && count == 0) {
        return INVALID(ctx, "`%s` is set and %s_count is 0; for no columns, leave it NULL", what,
                       what);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (names == nullptr || names[i] == nullptr || names[i][0] == '\0') {
            return INVALID(ctx, "%s column %u of %u has no name", what, i + 1, count);
        }
    }
    return PPR_OK;
}

ppr_status ppr_csv_options_read(ppr_context *ctx, const ppr_csv_options *theirs,
                                ppr_csv_options *ours) {
    ppr_csv_options_init(ours, sizeof *ours);
    TRY(ppr_sized_read(ctx, "ppr_csv_options", theirs, ours));
    if (ours->feature_count > 0) { /* Here an empty list has a meaning. */
        TRY(ppr_check_columns(ctx, "feature", ours->features, ours->feature_count));
    }
    return ppr_check_columns(ctx, "nominal", ours->nominal, ours->nominal_count);
}

static bool has_column(const ppr_sheet *sheet, const char *name) {
    for (uint32_t i = 0; i < sheet->count; i++) {
        if (ppr_same_heading(sheet->columns[i]->name, name)) {
            return true;
        }
    }
    return false;
}

ppr_status ppr_check_nominal(const ppr_csv_options *options, const ppr_sheet *first,
                             const ppr_sheet *second) {
    for (uint32_t i = 0; i < options->nominal_count; i++) {
        const char *name = options->nominal[i];
        if (!has_column(first, name) && !has_column(second, name)) {
            return INVALID(first->pool.ctx, "'%s' is marked nominal, but is no column in use",
                           name);
        }
    }
    return PPR_OK;
}

ppr_status ppr_note(const ppr_csv_options *options, const ppr_sheet *sheet, uint32_t row) {
    if (options->note == nullptr) {
        return PPR_ERROR_FORMAT;
    }
    ppr_context *ctx = sheet->pool.ctx;
    char message[sizeof ctx->message];
    memcpy(message, ctx->message, sizeof message);
    ppr_clear_error(ctx);
    TRY_AT(ctx, options->note(options->user, sheet->lines[row], message), "%s", message);
    return PPR_OK;
}

ppr_status ppr_codes_as_values(ppr_pool *pool, const uint32_t *codes, uint32_t rows,
                               double **values) {
    *values = NEW(pool, double, rows);
    TRY(ppr_pool_check(pool));
    for (uint32_t row = 0; row < rows; row++) {
        (*values)[row] = codes[row] != PPR_NONE ? (double)codes[row] : (double)NAN;
    }
    return PPR_OK;
}

ppr_status ppr_read_nominal(ppr_pool *pool, const ppr_column *column, ppr_label_kind kind,
                            ppr_readings *readings) {
    ppr_labels labels = {.pool = pool, .kind = kind};
    uint32_t *codes = nullptr;
    TRY(ppr_labels_read(&labels, column, &codes));
    readings->labels = labels.names;
    return ppr_codes_as_values(pool, codes, column->sheet->rows, &readings->values);
}

/* An accountant's negative, (2) or 2-, or a lone mark for a missing number. */
static bool stands_for_number(const char *word) {
    const size_t length = strlen(word);
    const bool marked = word[0] == '(' || word[length - 1] == '-' || length == 1;
    return marked && strspn(word, "0123456789.,()- ") == length;
}

ppr_status ppr_read_variable(ppr_pool *pool, const ppr_column *column,
                             const ppr_csv_options *options, bool lenient, ppr_readings *readings) {
    for (uint32_t i = 0; i < options->nominal_count; i++) {
        if (ppr_same_heading(options->nominal[i], column->name)) {
            return ppr_read_nominal(pool, column, PPR_CODES, readings);
        }
    }
    const ppr_census census = ppr_column_census(column);
    if (census.words == 0) {
        readings->labels = (ppr_names){};
        return ppr_column_numbers(pool, column, &readings->values);
    }
    const char *word = ppr_cell(column, census.first_word);
    const bool stray = census.numbers >= (census.words == 1 ? 3 : 9ULL * census.words) ||
                       (census.numbers > 0 && stands_for_number(word));
    if (stray && !ppr_is_word(word, "true") && !ppr_is_word(word, "false")) {
        const bool noted = lenient && options->note != nullptr;
        const ppr_status status =
            BAD_CELL(column, census.first_word, "'%.60s' is not a number, as %u others here are%s",
                     word, census.numbers,
                     noted ? ", so the whole column is read as text"
                           : "; correct it, or, if they are codes, write them as words or mark the "
                             "column as nominal");
        TRY(noted ? ppr_note(options, column->sheet, census.first_word) : status);
    }
    return ppr_read_nominal(pool, column, PPR_VALUES, readings);
}

ppr_status ppr_add_feature(ppr_variables *variables, const ppr_column *column,
                           const ppr_readings *readings) {
    const ppr_names *labels = &readings->labels;
    TRY_AT(column->sheet->pool.ctx,
           labels->count > 0
               ? ppr_variables_add_nominal(variables, column->name, labels->items, labels->count, 0)
               : ppr_variables_add_numeric(variables, column->name, nullptr, 0, 0),
           "%s, column %u", column->sheet->path, column->position + 1);
    return PPR_OK;
}

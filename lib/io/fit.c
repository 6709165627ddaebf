/* C4.5 on a table from a file. */
#include "io/columns.h"

typedef struct fitting {
    ppr_sheet sheet;
    ppr_csv_options options;
    ppr_variables *variables; /* The features, then the class. */
    double *values;
    ppr_tree *tree;
    uint64_t correct;
} fitting;

/* The class was asked for first, and goes last. */
static ppr_status read_column(fitting *self, ppr_pool *pool, uint32_t index) {
    const ppr_sheet *sheet = &self->sheet;
    const bool is_class = index + 1 == sheet->count;
    const ppr_column *column = sheet->columns[is_class ? 0 : index + 1];
    ppr_readings readings = {};
    TRY(is_class ? ppr_read_nominal(pool, column, PPR_VALUES, &readings)
                 : ppr_read_variable(pool, column, &self->options, true, &readings));
    if (is_class && readings.labels.count == 0) {
        return BAD_CELL(column, 0, "the class is missing, here and in every other row");
    }
    for (size_t row = 0; row < sheet->rows; row++) {
        self->values[row * sheet->count + index] = readings.values[row];
    }
    return ppr_add_feature(self->variables, column, &readings);
}

static ppr_status read_table(fitting *self, const char *class_column) {
    ppr_sheet *sheet = &self->sheet;
    ppr_column *column = nullptr;
    TRY(ppr_sheet_need(sheet, class_column, &column));
    for (uint32_t i = 0; i < self->options.feature_count; i++) {
        TRY(ppr_sheet_need(sheet, self->options.features[i], &column));
    }
    sheet->keep_rest = self->options.features == nullptr;
    TRY(ppr_sheet_read(sheet, false));
    TRY(ppr_check_nominal(&self->options, sheet, sheet));
    TRY(ppr_variables_new(sheet->pool.ctx, &self->variables));
    self->values = NEW(&sheet->pool, double, ppr_times(sheet->rows, sheet->count));
    TRY(ppr_pool_check(&sheet->pool));
    for (uint32_t index = 0; index < sheet->count; index++) {
        ppr_pool pool = {.ctx = sheet->pool.ctx};
        const ppr_status status = read_column(self, &pool, index);
        ppr_pool_clear(&pool);
        TRY(status);
    }
    return PPR_OK;
}

static ppr_status fit(fitting *self, const char *class_column, const ppr_tree_options *options,
                      bool score) {
    ppr_context *ctx = self->sheet.pool.ctx;
    TRY(read_table(self, class_column));
    const uint32_t columns = self->sheet.count;
    TRY(ppr_tree_fit(ctx, self->variables, columns - 1, self->values, self->sheet.rows, options,
                     &self->tree));
    for (size_t row = 0; score && row < self->sheet.rows; row++) {
        const double *values = &self->values[row * columns];
        uint32_t found = PPR_NONE;
        TRY(ppr_tree_classify(ctx, self->tree, values, &found));
        self->correct += found == values[columns - 1];
    }
    return PPR_OK;
}

ppr_status ppr_csv_fit_tree(ppr_context *context, const char *path, const char *class_column,
                            const ppr_csv_options *options, const ppr_tree_options *tree_options,
                            ppr_tree **tree, uint64_t *correct) {
    REQUIRE(context, context);
    REQUIRE(context, path);
    REQUIRE(context, class_column);
    REQUIRE(context, tree);
    fitting self = {.sheet = {.pool.ctx = context, .path = path}};
    TRY(ppr_csv_options_read(context, options, &self.options));
    const ppr_status status = fit(&self, class_column, tree_options, correct != nullptr);
    if (status == PPR_OK && correct != nullptr) {
        *correct = self.correct;
    }
    ppr_variables_free(self.variables);
    ppr_pool_clear(&self.sheet.pool);
    return HAND_OVER(status, self.tree, tree);
}

/* One tree from a caller's table. */
#include "tree/c45.h"

#include <math.h>

typedef struct table {
    const ppr_variables *columns;
    const double *values;
    uint64_t rows;
    uint32_t class_column;
} table;

static ppr_status fit(ppr_fitter *fitter, const table *data, const ppr_tree_options *options,
                      ppr_training *training, ppr_tree **tree) {
    ppr_pool *pool = &fitter->pool;
    TRY(ppr_training_options(pool->ctx, options, training));
    const uint32_t rows = (uint32_t)data->rows;
    const double **row = NEW(pool, const double *, rows);
    TRY(ppr_pool_check(pool));
    for (uint32_t i = 0; i < rows; i++) {
        row[i] = data->values + (size_t)i * data->columns->names.count;
        TRY_AT(pool->ctx, ppr_variables_check(pool->ctx, data->columns, row[i]), "row %u", i);
    }
    const ppr_tree_words words = {.features = data->columns,
                                  .classes = &data->columns->items[data->class_column].labels,
                                  .owner = data->columns};
    TRY(ppr_training_prepare(pool, &words, row, rows, data->class_column, rows, training));
    TRY(ppr_fitter_start(fitter, training));
    uint32_t count = 0;
    for (uint32_t i = 0; i < rows; i++) {
        if (!isnan(row[i][data->class_column])) {
            fitter->cases[count++] = (ppr_case){1, i, (uint32_t)row[i][data->class_column]};
        }
    }
    return ppr_c45(fitter, count, tree);
}

ppr_status ppr_tree_fit(ppr_context *context, const ppr_variables *columns, uint32_t class_column,
                        const double *values, uint64_t rows, const ppr_tree_options *options,
                        ppr_tree **tree) {
    REQUIRE(context, context);
    REQUIRE(context, columns);
    REQUIRE(context, tree);
    if (rows > 0) {
        REQUIRE(context, values);
    }
    TRY(ppr_check_limit(context, "rows", rows, PPR_MAX_ROWS));
    TRY(ppr_check_index(context, "class column", class_column, columns->names.count));
    if (columns->items[class_column].numeric) {
        return INVALID(context, "the class, %s, is numeric; it must be nominal",
                       columns->items[class_column].name);
    }
    ppr_training training = {};
    ppr_fitter fitter = {.pool = {.ctx = context}};
    const ppr_status status =
        fit(&fitter, &(table){columns, values, rows, class_column}, options, &training, tree);
    ppr_pool_clear(&fitter.pool);
    return status;
}

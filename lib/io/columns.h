/* Columns as variables, and the options that say how to read them. */
#pragma once

#include "base/variables.h"
#include "io/labels.h"

#include <ppr/csv.h>

/* Overlays the defaults with a caller's options, and checks them. */
[[nodiscard]] ppr_status ppr_csv_options_read(ppr_context *ctx, const ppr_csv_options *theirs,
                                              ppr_csv_options *ours);

/* Fails unless a caller's list has `count` names. */
[[nodiscard]] ppr_status ppr_check_columns(ppr_context *ctx, const char *what,
                                           const char *const *names, uint32_t count);

/* Fails if a column marked nominal is in neither sheet, which is most likely a typo. */
[[nodiscard]] ppr_status ppr_check_nominal(const ppr_csv_options *options, const ppr_sheet *first,
                                           const ppr_sheet *second);

/* Hands the context's message, which is about this row, to the caller's `note`; or fails with it.
 */
[[nodiscard]] ppr_status ppr_note(const ppr_csv_options *options, const ppr_sheet *sheet,
                                  uint32_t row);

/* A column's values, as a variable holds them. */
typedef struct ppr_readings {
    double *values;
    ppr_names labels; /* Empty for numbers. */
} ppr_readings;

[[nodiscard]] ppr_status ppr_codes_as_values(ppr_pool *pool, const uint32_t *codes, uint32_t rows,
                                             double **values);

/* Reads a column as labels of this kind. */
[[nodiscard]] ppr_status ppr_read_nominal(ppr_pool *pool, const ppr_column *column,
                                          ppr_label_kind kind, ppr_readings *readings);

/* Reads numbers if all that is known is one, and else labels. A few words among many numbers are
 * more likely slips than labels: they are refused, or, if `lenient`, noted. */
[[nodiscard]] ppr_status ppr_read_variable(ppr_pool *pool, const ppr_column *column,
                                           const ppr_csv_options *options, bool lenient,
                                           ppr_readings *readings);

/* Adds a feature that is named after its column. */
[[nodiscard]] ppr_status ppr_add_feature(ppr_variables *variables, const ppr_column *column,
                                         const ppr_readings *readings);

/* Columns of raw readings as states. */
#pragma once

#include "io/columns.h"

/* Appends one variable to each row's state, as its fastest-varying part. The column is read as
 * `variable` defines it. */
[[nodiscard]] ppr_status ppr_states_extend(const ppr_column *column, const ppr_definition *variable,
                                           uint32_t *states);

/* The rows that bins are fitted to. */
typedef struct ppr_sample {
    const uint32_t *rows;
    uint32_t count;
    uint32_t bins;
} ppr_sample;

/* Adds a variable for a column: the one of its name in `earlier`, which may be null, or else one
 * with the labels or bins that suit it. Then does as ppr_states_extend(). */
[[nodiscard]] ppr_status ppr_states_define(const ppr_column *column, const ppr_csv_options *options,
                                           const ppr_variables *earlier, ppr_sample sample,
                                           ppr_variables *variables, uint32_t *states);

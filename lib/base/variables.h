/* The insides of a list of variables. */
#pragma once

#include "base/handle.h"
#include "base/names.h"
#include "base/text.h"

#include <ppr/variables.h>

typedef struct ppr_definition {
    const char *name;
    ppr_names labels;
    const double *edges;
    uint32_t edge_count;
    uint32_t levels; /* As part of a state, with the one for missing. */
    bool numeric;
    bool may_be_missing;
} ppr_definition;

struct ppr_variables {
    ppr_handle handle;
    ppr_names names;
    ppr_definition *items;
};

/* Null equals an empty list. */
bool ppr_variables_equal(const ppr_variables *a, const ppr_variables *b);

/* Fails unless each value is missing, or a finite number or a label's index as its kind demands. */
[[nodiscard]] ppr_status ppr_variables_check(ppr_context *ctx, const ppr_variables *variables,
                                             const double *values);

/* Checks `values`, and writes them, or all missing if it is null, to `copy`. */
[[nodiscard]] ppr_status ppr_variables_take(ppr_context *ctx, const ppr_variables *variables,
                                            const double *values, double *copy);

/* The level of a checked value; PPR_NONE if it is missing and may not be. */
uint32_t ppr_definition_level(const ppr_definition *variable, double value);

/* Writes "place = home", "steps <= 100", "100 < steps <= 900" or "steps is missing". */
void ppr_definition_write_level(const ppr_definition *variable, uint32_t level, ppr_text *text);

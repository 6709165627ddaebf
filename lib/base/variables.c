#include "base/variables.h"

#include "base/number.h"
#include "base/sized.h"

#include <math.h>
#include <string.h>

void ppr_variable_init(ppr_variable *variable, size_t size) {
    ppr_sized_init(variable, size, &(ppr_variable){.size = sizeof *variable});
}

ppr_status ppr_variables_new(ppr_context *context, ppr_variables **variables) {
    REQUIRE(context, variables);
    return NEW_HANDLE(context, *variables, nullptr);
}

void ppr_variables_free(ppr_variables *variables) {
    ppr_release(variables);
}

static ppr_status check_open(ppr_variables *variables, const char *name, uint32_t flags) {
    REQUIRE(nullptr, variables);
    ppr_context *ctx = variables->handle.pool.ctx;
    REQUIRE(ctx, name);
    if (atomic_load(&variables->handle.references) > 1) {
        return FAIL(ctx, PPR_ERROR_ORDER, "variable '%s' comes too late: the list is in use", name);
    }
    if ((flags & ~(uint32_t)PPR_MAY_BE_MISSING) != 0) {
        return INVALID(ctx, "variable '%s' has unknown flags %#x", name, flags);
    }
    return ppr_check_limit(ctx, "variables", variables->names.count + 1ULL, PPR_MAX_VARIABLES);
}

static ppr_status append(ppr_variables *variables, const char *name, uint32_t flags,
                         ppr_definition variable) {
    ppr_pool *pool = &variables->handle.pool;
    const uint32_t index = variables->names.count;
    TRY(GROW(pool, variables->items, index + 1));
    TRY(ppr_names_add(pool, &variables->names, "variable", name));
    variable.name = variables->names.items[index];
    variable.may_be_missing = (flags & PPR_MAY_BE_MISSING) != 0;
    variable.levels = (variable.numeric ? variable.edge_count + 1 : variable.labels.count) +
                      (variable.may_be_missing ? 1 : 0);
    variables->items[index] = variable;
    return PPR_OK;
}

ppr_status ppr_variables_add_nominal(ppr_variables *variables, const char *name,
                                     const char *const *labels, uint32_t count, uint32_t flags) {
    TRY(check_open(variables, name, flags));
    ppr_pool *pool = &variables->handle.pool;
    if (labels == nullptr || count == 0) {
        return INVALID(pool->ctx, "variable '%s' has no labels", name);
    }
    TRY(ppr_check_limit(pool->ctx, "labels", count, PPR_MAX_STATES));
    ppr_definition variable = {};
    for (uint32_t i = 0; i < count; i++) {
        TRY_AT(pool->ctx, ppr_names_add(pool, &variable.labels, "label", labels[i]),
               "variable '%s'", name);
    }
    return append(variables, name, flags, variable);
}

ppr_status ppr_variables_add_numeric(ppr_variables *variables, const char *name,
                                     const double *edges, uint32_t count, uint32_t flags) {
    TRY(check_open(variables, name, flags));
    ppr_pool *pool = &variables->handle.pool;
    TRY(ppr_check_limit(pool->ctx, "bin edges", count, PPR_MAX_STATES));
    for (uint32_t i = 0; i < count; i++) {
        REQUIRE(pool->ctx, edges);
        if (!isfinite(edges[i]) || (i > 0 && edges[i] <= edges[i - 1])) {
            return INVALID(pool->ctx, "variable '%s': edge %u is %g; edges must be finite and rise",
                           name, i, edges[i]);
        }
    }
    const double *copy = COPY(pool, edges, count);
    TRY(ppr_pool_check(pool));
    return append(variables, name, flags,
                  (ppr_definition){.numeric = true, .edges = copy, .edge_count = count});
}

uint32_t ppr_variables_count(const ppr_variables *variables) {
    return variables != nullptr ? variables->names.count : 0;
}

uint32_t ppr_variables_find(const ppr_variables *variables, const char *name) {
    if (variables == nullptr || name == nullptr) {
        return PPR_NONE;
    }
    return ppr_names_find(&variables->names, name, strlen(name));
}

ppr_status ppr_variables_get(ppr_context *context, const ppr_variables *variables, uint32_t index,
                             ppr_variable *variable) {
    REQUIRE(context, variables);
    TRY(ppr_check_index(context, "variable", index, variables->names.count));
    const ppr_definition *item = &variables->items[index];
    const ppr_variable result = {
        .size = sizeof result,
        .name = item->name,
        .labels = item->labels.items,
        .edges = item->edges,
        .count = item->numeric ? item->edge_count : item->labels.count,
        .levels = item->levels,
        .kind = item->numeric ? PPR_NUMERIC : PPR_NOMINAL,
        .flags = item->may_be_missing ? PPR_MAY_BE_MISSING : 0,
    };
    return ppr_sized_write(context, "ppr_variable", variable, &result);
}

ppr_status ppr_variables_parse(ppr_context *context, const ppr_variables *variables, uint32_t index,
                               const char *text, double *value) {
    REQUIRE(context, variables);
    REQUIRE(context, value);
    TRY(ppr_check_index(context, "variable", index, variables->names.count));
    const ppr_definition *variable = &variables->items[index];
    text = text != nullptr ? text : "";
    const uint32_t label = ppr_names_find(&variable->labels, text, strlen(text));
    if (label != PPR_NONE) {
        *value = label;
    } else if (text[0] == '\0' || strcmp(text, "?") == 0 || strcmp(text, "NA") == 0) {
        *value = NAN;
    } else if (!variable->numeric) {
        return INVALID(context, "%s has no value '%s'; it has %s, or ? for missing", variable->name,
                       text, ppr_names_list(&variable->labels).text);
    } else if (!ppr_parse_number(text, strlen(text), value)) {
        return INVALID(context, "%s must be a number, not '%s'", variable->name, text);
    }
    return PPR_OK;
}

static bool same_definition(const ppr_definition *a, const ppr_definition *b) {
    bool equal = a->numeric == b->numeric && a->may_be_missing == b->may_be_missing &&
                 a->edge_count == b->edge_count && strcmp(a->name, b->name) == 0 &&
                 ppr_names_equal(&a->labels, &b->labels);
    for (uint32_t i = 0; equal && i < a->edge_count; i++) {
        equal = a->edges[i] == b->edges[i];
    }
    return equal;
}

bool ppr_variables_equal(const ppr_variables *a, const ppr_variables *b) {
    if (a == nullptr || b == nullptr || a->names.count != b->names.count) {
        return ppr_variables_count(a) == ppr_variables_count(b);
    }
    bool equal = true;
    for (uint32_t i = 0; equal && a != b && i < a->names.count; i++) {
        equal = same_definition(&a->items[i], &b->items[i]);
    }
    return equal;
}

ppr_status ppr_variables_check(ppr_context *ctx, const ppr_variables *variables,
                               const double *values) {
    for (uint32_t i = 0; i < variables->names.count; i++) {
        const ppr_definition *variable = &variables->items[i];
        const double value = values[i];
        if (isnan(value)) {
            continue;
        }
        if (variable->numeric && isinf(value)) {
            return INVALID(ctx, "%s is %g; it must be finite, or NaN for missing", variable->name,
                           value);
        }
        if (!variable->numeric &&
            !(value >= 0 && value < variable->labels.count && value == (uint32_t)value)) {
            return INVALID(ctx, "%s is %g, which is not the index of a label (%s)", variable->name,
                           value, ppr_names_list(&variable->labels).text);
        }
    }
    return PPR_OK;
}

ppr_status ppr_variables_take(ppr_context *ctx, const ppr_variables *variables,
                              const double *values, double *copy) {
    if (values != nullptr) {
        TRY(ppr_variables_check(ctx, variables, values));
    }
    for (uint32_t i = 0; i < variables->names.count; i++) {
        copy[i] = values != nullptr && !isnan(values[i]) ? values[i] : NAN;
    }
    return PPR_OK;
}

uint32_t ppr_definition_level(const ppr_definition *variable, double value) {
    if (isnan(value)) {
        return variable->may_be_missing ? variable->levels - 1 : PPR_NONE;
    }
    if (!variable->numeric) {
        return (uint32_t)value;
    }
    uint32_t low = 0;
    uint32_t high = variable->edge_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (value <= variable->edges[middle]) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

void ppr_definition_write_level(const ppr_definition *variable, uint32_t level, ppr_text *text) {
    const char *name = variable->name;
    const double *edges = variable->edges;
    if (variable->may_be_missing && level == variable->levels - 1) {
        ppr_text_format(text, "%s is missing", name);
    } else if (!variable->numeric) {
        ppr_text_format(text, "%s = %s", name, variable->labels.items[level]);
    } else if (variable->edge_count == 0) {
        ppr_text_format(text, "%s is known", name);
    } else if (level == 0) {
        ppr_text_format(text, "%s <= %s", name, ppr_number_text(edges[0]).text);
    } else if (level == variable->edge_count) {
        ppr_text_format(text, "%s > %s", name, ppr_number_text(edges[level - 1]).text);
    } else {
        ppr_text_format(text, "%s < %s <= %s", ppr_number_text(edges[level - 1]).text, name,
                        ppr_number_text(edges[level]).text);
    }
}

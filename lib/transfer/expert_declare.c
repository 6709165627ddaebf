/* The definitions in an expert's text. Where the caller gave them, the text's are only checked. */
#include "transfer/expert.h"

#include <math.h>
#include <string.h>

#define CONTRADICTS(in, line, ...) FAIL_ON(in, PPR_ERROR_MISMATCH, line, __VA_ARGS__)

/* Reads "a, b, c", "a, b, or c" or "a or b". With `missing`, that word is a flag and no name. */
static ppr_status read_names(ppr_lines *in, const char *what, ppr_names *names, bool *missing) {
    bool commas = false;
    for (const ppr_token *token = in->at; token->kind != PPR_TOKEN_END; token++) {
        commas = commas || token->kind == PPR_TOKEN_COMMA;
    }
    do {
        ppr_take_words(in, "or");
        const ppr_token *first = in->at;
        while (in->at->kind != PPR_TOKEN_END && in->at->kind != PPR_TOKEN_COMMA &&
               in->at->kind != PPR_TOKEN_COLON && (commas || !ppr_words_at(in->at, "or"))) {
            in->at++;
        }
        if (in->at == first || in->at->kind == PPR_TOKEN_COLON) {
            return ppr_expected(in, "a list of names with commas between them");
        }
        if (missing != nullptr && in->at == first + 1 && ppr_words_at(first, "missing")) {
            *missing = true;
            continue;
        }
        const ppr_status status =
            ppr_names_add(&in->pool, names, what, ppr_spell(in, first, in->at));
        TRY_ON(in, first->line, status == PPR_ERROR_INVALID ? PPR_ERROR_FORMAT : status);
    } while (ppr_take(in, PPR_TOKEN_COMMA) || in->at->kind != PPR_TOKEN_END);
    return PPR_OK;
}

/* Reads what follows "number", as in ", cut at 100, 900, or missing". */
static ppr_status read_edges(ppr_expert *self, ppr_definition *variable) {
    ppr_lines *in = &self->in;
    ppr_take(in, PPR_TOKEN_COMMA);
    const bool cut = ppr_take_words(in, "cut at");
    while (in->at->kind != PPR_TOKEN_END) {
        if (ppr_take_words(in, "missing") || ppr_take_words(in, "or missing")) {
            variable->may_be_missing = true;
            break;
        }
        if (!cut) {
            return ppr_expected(in, "'cut at' or 'or missing'");
        }
        ppr_take_words(in, "and");
        TRY(GROW(&in->pool, self->edges, variable->edge_count + 1));
        TRY(ppr_take_number(in, &self->edges[variable->edge_count++]));
        ppr_take(in, PPR_TOKEN_COMMA);
    }
    variable->edges = self->edges;
    return PPR_OK;
}

static ppr_status check_names(ppr_lines *in, const ppr_names *names, const ppr_names *given,
                              const char *what) {
    for (uint32_t i = 0; i < names->count; i++) {
        if (ppr_names_find(given, names->items[i], strlen(names->items[i])) == PPR_NONE) {
            return CONTRADICTS(in, in->line, "'%s' is not among the %s in use, which are %s",
                               names->items[i], what,
                               given->count > 0 ? ppr_names_list(given).text : "unnamed");
        }
    }
    return PPR_OK;
}

static ppr_status check_variable(ppr_lines *in, const ppr_definition *variable,
                                 const ppr_variables *given) {
    const uint32_t index = ppr_variables_find(given, variable->name);
    if (index == PPR_NONE) {
        return CONTRADICTS(in, in->line, "no variable called '%s' is in use", variable->name);
    }
    const ppr_definition *known = &given->items[index];
    bool same = known->numeric == variable->numeric &&
                known->may_be_missing >= variable->may_be_missing &&
                (variable->edge_count == 0 || variable->edge_count == known->edge_count);
    for (uint32_t i = 0; same && i < variable->edge_count; i++) {
        same = known->edges[i] == variable->edges[i];
    }
    if (!same) {
        return CONTRADICTS(in, in->line, "%s is already defined, in another way", variable->name);
    }
    return check_names(in, &variable->labels, &known->labels, "values");
}

static bool takes_numbers(ppr_lines *in) {
    const ppr_token *start = in->at;
    if ((ppr_take_words(in, "number") || ppr_take_words(in, "a number") ||
         ppr_take_words(in, "numeric")) &&
        (in->at->kind != PPR_TOKEN_WORD || ppr_words_at(in->at, "cut at") ||
         ppr_words_at(in->at, "or missing"))) {
        return true;
    }
    in->at = start;
    return false;
}

/* Reads the lines under a title, into `list` unless the variables are `given`. */
static ppr_status read_variables(ppr_expert *self, ppr_variables *list, bool is_given,
                                 const ppr_variables *given) {
    ppr_lines *in = &self->in;
    TRY(ppr_lines_finish(in));
    while (ppr_is_indented(self)) {
        while (in->at->kind != PPR_TOKEN_COLON && in->at->kind != PPR_TOKEN_END) {
            in->at++;
        }
        const char *name = ppr_spell(in, in->tokens, in->at);
        ppr_definition variable = {.name = ppr_pool_string(&in->pool, name, strlen(name))};
        TRY(ppr_pool_check(&in->pool));
        if (!ppr_take(in, PPR_TOKEN_COLON)) {
            return ppr_expected(in, "a colon, and then its values or 'number'");
        }
        variable.numeric = takes_numbers(in);
        TRY(variable.numeric ? read_edges(self, &variable)
                             : read_names(in, "value", &variable.labels, &variable.may_be_missing));
        const uint32_t flags = variable.may_be_missing ? PPR_MAY_BE_MISSING : 0;
        const ppr_status status =
            variable.numeric ? ppr_variables_add_numeric(list, variable.name, variable.edges,
                                                         variable.edge_count, flags)
                             : ppr_variables_add_nominal(list, variable.name, variable.labels.items,
                                                         variable.labels.count, flags);
        TRY_ON(in, in->line, status == PPR_ERROR_INVALID ? PPR_ERROR_FORMAT : status);
        TRY(is_given ? check_variable(in, &variable, given) : PPR_OK);
        TRY(ppr_lines_finish(in));
    }
    return PPR_OK;
}

static ppr_status read_whole(ppr_lines *in, double most, double *number) {
    TRY(ppr_take_number(in, number));
    if (*number < 1 || *number != floor(*number)) {
        return MALFORMED(in, in->line, "%g is not a whole number above 0", *number);
    }
    return *number <= most ? PPR_OK
                           : FAIL_ON(in, PPR_ERROR_LIMIT, in->line, "%g is past the limit of %g",
                                     *number, most);
}

ppr_status ppr_read_states(ppr_expert *self) {
    ppr_lines *in = &self->in;
    const ppr_domain *given = self->domain;
    double count = 0;
    if (in->at->kind == PPR_TOKEN_END) {
        return read_variables(self, self->new_states, given != nullptr,
                              ppr_domain_variables(given));
    }
    if (in->at[1].kind == PPR_TOKEN_END && ppr_is_number(in->at, &count)) {
        TRY(read_whole(in, PPR_MAX_STATES, &count));
        self->options.states = (uint32_t)count;
        if (given != nullptr && given->states != count) {
            return CONTRADICTS(in, in->line, "there are %u states", given->states);
        }
    } else {
        TRY(read_names(in, "state", &self->state_names, nullptr));
        self->options.states = self->state_names.count;
        TRY(given ? check_names(in, &self->state_names, &given->state_names, "states") : PPR_OK);
    }
    return ppr_lines_finish(in);
}

ppr_status ppr_read_features(ppr_expert *self) {
    if (self->in.at->kind != PPR_TOKEN_END) {
        return MALFORMED(&self->in, self->in.line,
                         "put each feature on its own indented line, as in 'age: number'");
    }
    return read_variables(self, self->new_features, self->features != nullptr, self->features);
}

ppr_status ppr_read_actions(ppr_expert *self) {
    ppr_lines *in = &self->in;
    do {
        if (in->at->kind != PPR_TOKEN_END) {
            TRY(read_names(in, "action", &self->action_names, nullptr));
        }
        if (self->domain != nullptr) {
            TRY(check_names(in, &self->action_names, &self->domain->action_names, "actions"));
        }
        TRY(ppr_lines_finish(in));
    } while (ppr_is_indented(self));
    return PPR_OK;
}

ppr_status ppr_read_discount(ppr_expert *self) {
    ppr_lines *in = &self->in;
    double *discount = &self->options.discount;
    TRY(ppr_take_number(in, discount));
    if (*discount < 0 || *discount > 1) {
        return MALFORMED(in, in->line, "the discount is %g; it must be from 0 to 1", *discount);
    }
    if (self->domain != nullptr && self->domain->discount != *discount) {
        return CONTRADICTS(in, in->line, "the discount in use is %g", self->domain->discount);
    }
    return ppr_lines_finish(in);
}

ppr_status ppr_read_horizon(ppr_expert *self) {
    ppr_lines *in = &self->in;
    double steps = 0;
    TRY(read_whole(in, 0x1p64, &steps));
    self->options.horizon = steps < 0x1p64 ? (uint64_t)steps : UINT64_MAX;
    if (self->domain != nullptr && (double)self->domain->horizon != steps) {
        return CONTRADICTS(in, in->line, "the horizon in use is %g", (double)self->domain->horizon);
    }
    return ppr_lines_finish(in);
}

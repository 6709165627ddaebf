/* Conditions in an expert's text, on features or on states. */
#include "transfer/expert.h"

#include <math.h>
#include <string.h>

typedef struct reading {
    ppr_expert *expert;
    ppr_lines *in;
    const ppr_variables *variables; /* May be null. */
    bool on_states;
} reading;

typedef struct comparison {
    const char *sign; /* Null if there is none. */
    uint32_t tokens;
} comparison;

static comparison comparison_at(const ppr_token *token) {
    static const char PHRASES[][2][14] = {
        {"under", "<"}, {"below", "<"}, {"less than", "<"}, {"at most", "<="},  {"up to", "<="},
        {"over", ">"},  {"above", ">"}, {"more than", ">"}, {"at least", ">="},
    };
    if (token->kind == PPR_TOKEN_SIGN) {
        return (comparison){token->sign, 1};
    }
    for (size_t i = 0; i < sizeof PHRASES / sizeof *PHRASES; i++) {
        const uint32_t tokens = ppr_words_at(token, PHRASES[i][0]);
        if (tokens > 0) {
            return (comparison){PHRASES[i][1], tokens};
        }
    }
    return (comparison){};
}

static bool ends_variable(const ppr_token *token) {
    return comparison_at(token).sign != nullptr || ppr_words_at(token, "is") ||
           ppr_words_at(token, "between");
}

/* The variable that a condition at `token` is about, or PPR_NONE. */
static uint32_t variable_at(const reading *r, const ppr_token *token, const ppr_token **end) {
    const uint32_t count = ppr_variables_count(r->variables);
    const uint32_t index =
        count > 0 ? ppr_match_name(r->in, token, &r->variables->names, ends_variable, end)
                  : PPR_NONE;
    if (index == PPR_NONE && r->on_states && ppr_words_at(token, "state") &&
        ends_variable(token + 1)) {
        *end = token + 1;
        return count;
    }
    return index;
}

/* Whether a condition such as "30 < age" starts here. */
static bool starts_with_bound(const reading *r, const ppr_token *token) {
    const ppr_token *end = nullptr;
    const uint32_t index = ppr_is_number(token, &(double){0}) && token[1].kind == PPR_TOKEN_SIGN &&
                                   token[1].sign[0] == '<'
                               ? variable_at(r, token + 2, &end)
                               : PPR_NONE;
    return index != PPR_NONE && end->kind == PPR_TOKEN_SIGN;
}

static bool starts_clause(const reading *r, const ppr_token *token) {
    const ppr_token *end = nullptr;
    return starts_with_bound(r, token) || variable_at(r, token, &end) != PPR_NONE;
}

static ppr_status add_term(const reading *r, ppr_term term) {
    ppr_tree_parts *draft = &r->expert->draft;
    if (term.low > term.high ||
        (term.low == term.high && (term.flags & (PPR_TERM_ABOVE_LOW | PPR_TERM_BELOW_HIGH)))) {
        return MALFORMED(r->in, r->in->at[-1].line, "the range from %g to %g is empty", term.low,
                         term.high);
    }
    TRY(GROW(&r->in->pool, draft->terms, draft->term_count + 1));
    draft->terms[draft->term_count++] = term;
    return PPR_OK;
}

static ppr_status read_state(const reading *r, double *value) {
    const ppr_domain *domain = r->expert->domain;
    ppr_lines *in = r->in;
    uint32_t state = ppr_match_name(in, in->at, &domain->state_names, ppr_ends_name, &in->at);
    if (state == PPR_NONE && ppr_is_number(in->at, value)) {
        in->at++;
        return *value >= 0 && *value < domain->states && *value == floor(*value)
                   ? PPR_OK
                   : MALFORMED(in, in->at[-1].line, "there is no state %g; they run from 0 to %u",
                               *value, domain->states - 1);
    }
    if (state == PPR_NONE) {
        TRY(domain->state_names.count > 0
                ? ppr_take_name(in, &domain->state_names, "a state", &state)
                : ppr_expected(in, "a state's number"));
    }
    *value = state;
    return PPR_OK;
}

/* `variable` is null for the state itself. */
static ppr_status read_value(const reading *r, const ppr_definition *variable, double *value) {
    if (variable == nullptr) {
        return read_state(r, value);
    }
    if (variable->numeric) {
        return ppr_take_number(r->in, value);
    }
    char what[120];
    uint32_t label = 0;
    ppr_format(what, sizeof what, "a value of %s", variable->name);
    TRY(ppr_take_name(r->in, &variable->labels, what, &label));
    *value = label;
    return PPR_OK;
}

/* Reads "a, b or c", each of which may be a range, as in "3 to 5". */
static ppr_status read_values(const reading *r, const ppr_definition *variable, ppr_term term) {
    ppr_lines *in = r->in;
    for (;; term.flags = (term.flags & PPR_TERM_NOT) | PPR_TERM_ALSO) {
        TRY(read_value(r, variable, &term.low));
        term.high = term.low;
        if ((variable == nullptr || variable->numeric) && ppr_take_words(in, "to")) {
            TRY(read_value(r, variable, &term.high));
        }
        TRY(add_term(r, term));
        const ppr_token *next = in->at + (in->at->kind == PPR_TOKEN_COMMA);
        next += ppr_words_at(next, "or");
        if (next == in->at || ppr_words_at(next, "and") || starts_clause(r, next)) {
            return PPR_OK;
        }
        in->at = next;
    }
}

static ppr_status read_bound(const reading *r, const char *sign, ppr_term term) {
    const bool strict = sign[1] == '\0';
    if (sign[0] == '<') {
        term.flags |= strict ? PPR_TERM_BELOW_HIGH : 0;
        TRY(ppr_take_number(r->in, &term.high));
    } else {
        term.flags |= strict ? PPR_TERM_ABOVE_LOW : 0;
        TRY(ppr_take_number(r->in, &term.low));
    }
    return add_term(r, term);
}

static bool is_label(const reading *r, const ppr_definition *variable) {
    const ppr_token *end = nullptr;
    const ppr_names *labels = variable ? &variable->labels : &r->expert->domain->state_names;
    return ppr_match_name(r->in, r->in->at, labels, ppr_ends_name, &end) != PPR_NONE;
}

/* Reads what follows the variable's name. */
static ppr_status read_predicate(const reading *r, const ppr_definition *variable, ppr_term term) {
    ppr_lines *in = r->in;
    const bool known = ppr_take_words(in, "is known") || ppr_take_words(in, "is not missing");
    if (known || ppr_take_words(in, "is missing")) {
        term.flags |= PPR_TERM_MISSING | (known ? PPR_TERM_NOT : 0);
        return add_term(r, term);
    }
    const bool verb = ppr_take_words(in, "is");
    if (verb && is_label(r, variable)) {
        return read_values(r, variable, term);
    }
    const comparison found = comparison_at(in->at);
    const bool between = ppr_words_at(in->at, "between") > 0;
    if (between || (found.sign != nullptr && strchr("<>", found.sign[0]) != nullptr)) {
        if (variable == nullptr || !variable->numeric) {
            return MALFORMED(in, in->at->line, "%s is not a number, so it takes only = or !=",
                             variable != nullptr ? variable->name : "a state");
        }
        in->at += between ? 1 : found.tokens;
        if (!between) {
            return read_bound(r, found.sign, term);
        }
        TRY(ppr_take_number(in, &term.low));
        return ppr_take_words(in, "and") ? read_bound(r, "<=", term) : ppr_expected(in, "'and'");
    }
    in->at += found.tokens;
    if (found.sign != nullptr ? found.sign[0] == '!' : ppr_take_words(in, "not")) {
        term.flags |= PPR_TERM_NOT;
    }
    return read_values(r, variable, term);
}

static ppr_status unknown_variable(const reading *r) {
    const ppr_token *end = r->in->at;
    while (end->kind != PPR_TOKEN_END && end->kind != PPR_TOKEN_COLON && !ends_variable(end)) {
        end++;
    }
    if (end == r->in->at || !ends_variable(end)) {
        return ppr_expected(r->in, r->on_states ? "a condition such as 'place = home'"
                                                : "an action, or a condition such as 'age <= 40'");
    }
    const char *name = ppr_spell(r->in, r->in->at, end);
    const ppr_variables *others = r->on_states ? r->expert->features : r->expert->domain->variables;
    const char *what = r->on_states ? "state variable" : "feature";
    if (ppr_variables_find(others, name) != PPR_NONE) {
        return MALFORMED(r->in, end->line, "%s is not a %s; test it %s", name, what,
                         r->on_states ? "on an indented line under the 'when'"
                                      : "in a 'when' line");
    }
    const bool any = ppr_variables_count(r->variables) > 0;
    return MALFORMED(r->in, end->line, "'%.100s' is not a %s; %s%s", name, what,
                     any ? "the choices are " : "there are none",
                     any ? ppr_names_list(&r->variables->names).text : "");
}

static ppr_status read_clause(const reading *r, uint32_t flags) {
    ppr_lines *in = r->in;
    ppr_term term = {.low = -INFINITY, .high = INFINITY, .flags = flags};
    const bool bounded = starts_with_bound(r, in->at);
    if (bounded) {
        TRY(ppr_take_number(in, &term.low));
        term.flags |= in->at++->sign[1] == '\0' ? PPR_TERM_ABOVE_LOW : 0;
    }
    term.variable = variable_at(r, in->at, &in->at);
    if (term.variable == PPR_NONE) {
        return unknown_variable(r);
    }
    if (bounded && in->at->sign[0] != '<') {
        return ppr_expected(in, "< or <=");
    }
    const bool own = term.variable < ppr_variables_count(r->variables);
    return read_predicate(r, own ? &r->variables->items[term.variable] : nullptr, term);
}

ppr_status ppr_read_condition(ppr_expert *self, bool on_states) {
    const reading r = {self, &self->in, on_states ? self->domain->variables : self->features,
                       on_states};
    TRY(read_clause(&r, 0));
    for (;;) {
        const bool comma = ppr_take(r.in, PPR_TOKEN_COMMA);
        const bool alternative = ppr_take_words(r.in, "or");
        if (!alternative && !ppr_take_words(r.in, "and") && !comma) {
            return PPR_OK;
        }
        TRY(read_clause(&r, alternative ? PPR_TERM_OR : 0));
    }
}

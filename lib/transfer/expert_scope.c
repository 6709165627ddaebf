/* Finding the states that a condition names. They are enumerated from its terms, not searched for,
 * so that a text with a group for each of a million states is still read in linear time. */
#include "transfer/expert.h"

#include "base/context.h"

#include <math.h>

static bool is_edge(const ppr_definition *variable, double value, uint32_t level) {
    return level < variable->edge_count && variable->edges[level] == value;
}

/* Turns a range of numbers into the range of levels that make it up. */
static ppr_status to_bins(ppr_lines *in, const ppr_definition *variable, ppr_term *term) {
    const uint32_t low = ppr_definition_level(variable, term->low);
    const uint32_t high = ppr_definition_level(variable, term->high);
    const bool low_fits = isinf(term->low) ||
                          ((term->flags & PPR_TERM_ABOVE_LOW) && is_edge(variable, term->low, low));
    const bool high_fits = isinf(term->high) || (!(term->flags & PPR_TERM_BELOW_HIGH) &&
                                                 is_edge(variable, term->high, high));
    if (low_fits && high_fits) {
        term->low = isinf(term->low) ? 0 : low + 1;
        term->high = high;
        term->flags &= ~(uint32_t)PPR_TERM_ABOVE_LOW;
        return PPR_OK;
    }
    ppr_label cuts = {};
    ppr_text text = ppr_text_start(cuts.text, sizeof cuts.text);
    for (uint32_t i = 0; i < variable->edge_count; i++) {
        ppr_text_format(&text, "%s%s", i > 0 ? ", " : "", ppr_number_text(variable->edges[i]).text);
    }
    return MALFORMED(in, in->line,
                     "states can tell only whether %s is <= or > a number that it is "
                     "cut at: %s",
                     variable->name, text.length > 0 ? cuts.text : "it has none");
}

/* Puts a term in terms of levels, where "missing" is just the last. */
static ppr_status to_levels(ppr_expert *self, ppr_term *term) {
    const ppr_variables *variables = self->domain->variables;
    const ppr_definition *variable = term->variable < ppr_variables_count(variables)
                                         ? &variables->items[term->variable]
                                         : nullptr;
    if (!(term->flags & PPR_TERM_MISSING)) {
        return variable && variable->numeric ? to_bins(&self->in, variable, term) : PPR_OK;
    }
    if (variable == nullptr || !variable->may_be_missing) {
        return MALFORMED(&self->in, self->in.line,
                         "%s is never missing; to allow that, end its values with 'or missing'",
                         variable != nullptr ? variable->name : "the state");
    }
    term->low = term->high = variable->levels - 1;
    return PPR_OK;
}

static uint32_t clause_end(const ppr_term *terms, uint32_t first, uint32_t end) {
    for (first++; first < end && (terms[first].flags & PPR_TERM_ALSO);) {
        first++;
    }
    return first;
}

/* Gives an axis the levels of the clause from `first` to `end`. */
static ppr_status list_levels(ppr_expert *self, uint32_t first, uint32_t end, uint32_t *used) {
    const ppr_term *terms = self->draft.terms;
    ppr_axis *axis = &self->axes[terms[first].variable];
    axis->first = *used;
    for (uint32_t i = first; i < end; i++) {
        const uint64_t needed = *used + (uint64_t)(terms[i].high - terms[i].low) + 1;
        TRY_ON(&self->in, self->in.line,
               ppr_check_limit(self->in.pool.ctx, "states", needed, 2ULL * PPR_MAX_STATES));
        TRY(GROW(&self->in.pool, self->levels, needed));
        for (uint32_t level = (uint32_t)terms[i].low; *used < needed; level++) {
            self->levels[(*used)++] = level;
        }
    }
    axis->count = *used - axis->first;
    return PPR_OK;
}

/* The clauses that give no axis its levels are tested state by state. */
static bool passes(const ppr_expert *self, uint32_t state, uint32_t checks, uint32_t end) {
    const ppr_variables *variables = self->domain->variables;
    for (uint32_t i = 0; i < checks; i++) {
        const uint32_t first = self->checks[i];
        const uint32_t index = self->draft.terms[first].variable;
        double value = state;
        if (index < ppr_variables_count(variables)) {
            const ppr_definition *variable = &variables->items[index];
            const uint32_t level = state / self->axes[index].stride % variable->levels;
            value = variable->may_be_missing && level == variable->levels - 1 ? (double)NAN : level;
        }
        self->values[index] = value;
        if (!ppr_terms_hold(self->draft.terms + first,
                            clause_end(self->draft.terms, first, end) - first, self->values)) {
            return false;
        }
    }
    return true;
}

/* Lists the states that pass, among all combinations of the axes' levels. */
static ppr_status enumerate(ppr_expert *self, ppr_axis *axes, uint32_t count, uint32_t checks,
                            uint32_t end) {
    for (uint32_t turned = 0, step = 1; turned < count; step++) {
        uint32_t state = 0;
        for (const ppr_axis *axis = axes; axis < axes + count; axis++) {
            state += axis->stride *
                     (axis->first == PPR_NONE ? axis->at : self->levels[axis->first + axis->at]);
        }
        if (passes(self, state, checks, end)) {
            TRY_ON(&self->in, self->in.line,
                   ppr_check_limit(self->in.pool.ctx, "states in a condition",
                                   self->state_count + 1, 2ULL * PPR_MAX_STATES));
            TRY(GROW(&self->in.pool, self->states, self->state_count + 1));
            self->states[self->state_count++] = state;
        }
        for (turned = 0; turned < count; turned++) {
            ppr_axis *axis = &axes[count - 1 - turned];
            axis->at = axis->at + 1 < axis->count ? axis->at + 1 : 0;
            if (axis->at > 0) {
                break;
            }
        }
        if (step % (1U << 16U) == 0) {
            TRY(ppr_progress(self->in.pool.ctx, "listing states", self->state_count, 0));
        }
    }
    return PPR_OK;
}

/* Lists the states where all the clauses from `first` to `end` hold. */
static ppr_status list_alternative(ppr_expert *self, uint32_t first, uint32_t end) {
    const ppr_term *terms = self->draft.terms;
    const uint32_t own = ppr_variables_count(self->domain->variables);
    bool by_state = own == 0;
    self->axes[own] = (ppr_axis){.stride = 1, .count = self->domain->states, .first = PPR_NONE};
    for (uint32_t i = own, stride = 1; i-- > 0; stride *= self->axes[i].count) {
        self->axes[i] = (ppr_axis){stride, self->domain->variables->items[i].levels, PPR_NONE, 0};
    }
    for (uint32_t i = first; i < end; i++) {
        by_state = by_state || (terms[i].variable == own && !(terms[i].flags & PPR_TERM_NOT));
    }
    uint32_t used = 0;
    uint32_t checks = 0;
    TRY(GROW(&self->in.pool, self->checks, end - first));
    for (uint32_t i = first; i < end; i = clause_end(terms, i, end)) {
        if ((terms[i].flags & PPR_TERM_NOT) || by_state != (terms[i].variable == own) ||
            self->axes[terms[i].variable].first != PPR_NONE) {
            self->checks[checks++] = i;
        } else {
            TRY(list_levels(self, i, clause_end(terms, i, end), &used));
        }
    }
    return enumerate(self, self->axes + (by_state ? own : 0), by_state ? 1 : own, checks, end);
}

ppr_status ppr_read_scope(ppr_expert *self) {
    ppr_lines *in = &self->in;
    self->draft.term_count = 0;
    self->state_count = 0;
    if (ppr_take_words(in, "everywhere") || ppr_take_words(in, "anywhere")) {
        return list_alternative(self, 0, 0);
    }
    if (!ppr_take_words(in, "when") && !ppr_take_words(in, "if")) {
        return ppr_expected(in, "'when'");
    }
    TRY(ppr_read_condition(self, true));
    ppr_term *terms = self->draft.terms;
    for (uint32_t first = 0, i = 0; i < self->draft.term_count; i++) {
        TRY(to_levels(self, &terms[i]));
        terms[i].flags &= ~(uint32_t)PPR_TERM_OR;
        if (i + 1 == self->draft.term_count || (terms[i + 1].flags & PPR_TERM_OR)) {
            TRY(list_alternative(self, first, i + 1));
            first = i + 1;
        }
    }
    return self->state_count > 0 ? PPR_OK : MALFORMED(in, in->line, "no state fits this condition");
}

/* Checking that a set of branches leaves no gap, and has none that earlier ones hide. */
#include "transfer/expert.h"

#include <math.h>

/* Each value is tried on each branch, so that this bounds the time. */
constexpr uint64_t MOST_TRIALS = 200000000;

typedef struct cover {
    ppr_expert *expert;
    const ppr_entry *branches;
    uint32_t count;
    uint32_t feature;
    uint32_t *taken; /* For each branch, whether any value takes it. */
} cover;

static ppr_status try_value(const cover *c, double value) {
    ppr_expert *self = c->expert;
    self->values[c->feature] = value;
    for (uint32_t i = 0; i < c->count; i++) {
        const ppr_rule *rule = &c->branches[i].rule;
        if (ppr_terms_hold(self->draft.terms + rule->first_term, rule->terms, self->values)) {
            c->taken[i] = 1;
            return PPR_OK;
        }
    }
    if (!isfinite(value)) {
        return PPR_OK;
    }
    const ppr_definition *feature = &self->features->items[c->feature];
    const ppr_digits digits = ppr_number_text(value);
    return MALFORMED(&self->in, c->branches[0].line,
                     "the branches that start here say nothing of %s = %s; add one, or 'otherwise'",
                     feature->name,
                     feature->numeric ? digits.text : feature->labels.items[(uint32_t)value]);
}

/* Conditions change only at their bounds. Round numbers come first, as they make better messages.
 */
static ppr_status try_numbers(const cover *c) {
    for (int round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < c->count; i++) {
            const ppr_rule *rule = &c->branches[i].rule;
            for (uint32_t bound = 0; bound < 2 * rule->terms; bound++) {
                const ppr_term *term = &c->expert->draft.terms[rule->first_term + bound / 2];
                const double at = bound % 2 ? term->high : term->low;
                const double value = isfinite(at) ? at : 0;
                const double step = round == 0 ? 0 : 0.5;
                TRY(try_value(c, round < 2 ? value - step : nextafter(value, -INFINITY)));
                TRY(try_value(c, round < 2 ? value + step : nextafter(value, INFINITY)));
            }
        }
    }
    return PPR_OK;
}

/* A branch for each label in turn, as a learned tree has, needs no trials. */
static bool lists_labels(const cover *c, const ppr_definition *feature) {
    bool in_turn = c->count == feature->labels.count;
    for (uint32_t i = 0; in_turn && i < c->count; i++) {
        const ppr_rule *rule = &c->branches[i].rule;
        const ppr_term *terms = c->expert->draft.terms + rule->first_term;
        in_turn = rule->terms == 1 && terms->flags == 0 && terms->low == i;
    }
    return in_turn;
}

static ppr_status try_all(const cover *c, uint64_t terms) {
    ppr_lines *in = &c->expert->in;
    const ppr_definition *feature = &c->expert->features->items[c->feature];
    if (lists_labels(c, feature)) {
        return PPR_OK;
    }
    if (terms * (feature->numeric ? 12 * terms : feature->labels.count) > MOST_TRIALS) {
        return FAIL_ON(in, PPR_ERROR_LIMIT, c->branches[0].line,
                       "too many branches start here to be checked; nest them");
    }
    for (uint32_t i = 0; i < c->count; i++) {
        c->taken[i] = c->branches[i].rule.terms == 0;
    }
    for (uint32_t label = 0; label < feature->labels.count; label++) {
        TRY(try_value(c, label));
    }
    TRY(feature->numeric ? try_numbers(c) : PPR_OK);
    TRY(try_value(c, NAN));
    for (uint32_t i = 0; i < c->count; i++) {
        if (!c->taken[i]) {
            return MALFORMED(in, c->branches[i].line,
                             "this branch is never taken: whoever fits it fits an earlier one");
        }
    }
    return PPR_OK;
}

ppr_status ppr_check_branches(ppr_expert *self, const ppr_entry *branches, uint32_t count) {
    uint32_t feature = PPR_NONE;
    uint64_t terms = 0;
    bool mixed = false;
    for (uint32_t i = 0; i < count; i++) {
        const ppr_rule *rule = &branches[i].rule;
        if (rule->terms == 0 && i + 1 < count) {
            return MALFORMED(&self->in, branches[i + 1].line,
                             "this branch is never taken: it comes after 'otherwise'");
        }
        for (uint32_t term = 0; term < rule->terms; term++, terms++) {
            const uint32_t variable = self->draft.terms[rule->first_term + term].variable;
            mixed = mixed || (feature != PPR_NONE && variable != feature);
            feature = variable;
        }
    }
    if (mixed && branches[count - 1].rule.terms > 0) {
        return MALFORMED(&self->in, branches[0].line,
                         "the branches that start here test different features, so they must end "
                         "with 'otherwise'");
    }
    if (mixed || feature == PPR_NONE) {
        return PPR_OK;
    }
    TRY(GROW(&self->in.pool, self->checks, count));
    return try_all(&(cover){self, branches, count, feature, self->checks}, terms);
}

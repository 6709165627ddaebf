#include "learn/parameters.h"

#include "base/names.h"
#include "base/number.h"
#include "transfer/library.h"

#include <math.h>
#include <string.h>

typedef struct span {
    const char *text;
    int length;
} span;

/* The parts of "name=default kind(range) description". */
typedef struct parameter {
    span name;
    span fallback;
    span kind;
    span range;
} parameter;

/* Takes the text up to any of `stops`, and moves past the stop. */
static span take(const char **text, const char *stops) {
    const span taken = {*text, (int)strcspn(*text, stops)};
    *text += taken.length + ((*text)[taken.length] != '\0');
    return taken;
}

static bool same(span a, span b) {
    return a.length == b.length && memcmp(a.text, b.text, (size_t)a.length) == 0;
}

static bool is(span a, const char *word) {
    return same(a, (span){word, (int)strlen(word)});
}

static parameter split(const char *line) {
    parameter parts = {};
    parts.name = take(&line, "=");
    parts.fallback = take(&line, " ");
    parts.kind = take(&line, "(");
    parts.range = take(&line, ")");
    return parts;
}

/* The item at `index` of a range's list; its text is null past the end. */
static span item_at(span range, uint32_t index) {
    const char *rest = range.text;
    for (; rest < range.text + range.length; index--) {
        const span item = take(&rest, ",)");
        if (index == 0) {
            return item;
        }
    }
    return (span){};
}

/* NaN if it is no number. */
static double number_of(span text) {
    double value = NAN;
    if (is(text, "inf") || is(text, "-inf")) {
        return text.text[0] == '-' ? -INFINITY : INFINITY;
    }
    return ppr_parse_number(text.text, (size_t)text.length, &value) ? value : NAN;
}

static ppr_status read_value(ppr_context *ctx, parameter spec, span text, double *value) {
    if (is(spec.kind, "word")) {
        for (uint32_t i = 0; item_at(spec.range, i).text != nullptr; i++) {
            if (same(item_at(spec.range, i), text)) {
                *value = i;
                return PPR_OK;
            }
        }
        return INVALID(ctx, "%.*s must be one of %.*s, not '%.*s'", spec.name.length,
                       spec.name.text, spec.range.length, spec.range.text, text.length, text.text);
    }
    const bool whole = is(spec.kind, "whole");
    const double least = number_of(item_at(spec.range, 0));
    const double most = number_of(item_at(spec.range, 1));
    *value = number_of(text);
    if (!(whole || is(spec.kind, "real")) || !(least <= most)) {
        return INVALID(ctx, "its range must be real(a,b), whole(a,b) or word(a,b,...)");
    }
    /* Infinity stands for "no limit", so it is taken only for a count or where it is the default.
     */
    const bool infinite = isinf(*value) && !whole && !is(spec.fallback, "inf");
    if ((is(text, "auto") && is(spec.fallback, "auto")) ||
        (*value >= least && *value <= most && !infinite && (!whole || *value == floor(*value)))) {
        return PPR_OK;
    }
    return INVALID(ctx, "%.*s must be a %snumber from %g to %g, not '%.*s'", spec.name.length,
                   spec.name.text, whole ? "whole " : "", least, most, text.length, text.text);
}

static ppr_status unknown(ppr_context *ctx, const ppr_method *method, span name) {
    ppr_label list = {};
    ppr_text text = ppr_text_start(list.text, sizeof list.text);
    for (uint32_t i = 0; i < ppr_parameter_count(method); i++) {
        const span known = split(method->parameters[i]).name;
        ppr_text_format(&text, "%s%.*s", i > 0 ? ", " : "", known.length, known.text);
    }
    return INVALID(ctx, "there is no parameter '%.*s'; %s has %s", name.length, name.text,
                   method->name, text.length > 0 ? list.text : "none");
}

ppr_status ppr_parameters_read(ppr_context *ctx, const ppr_method *method, const char *settings,
                               double *values) {
    const uint32_t count = ppr_parameter_count(method);
    TRY(ppr_check_limit(ctx, "parameters", count, PPR_MAX_PARAMETERS));
    TRY(ppr_check_limit(ctx, "bytes of parameters", strlen(settings), 1U << 16U));
    for (uint32_t i = 0; i < count; i++) {
        const parameter spec = split(method->parameters[i]);
        TRY_AT(ctx, read_value(ctx, spec, spec.fallback, &values[i]), "the parameter '%s'",
               method->parameters[i]);
    }
    bool given[PPR_MAX_PARAMETERS] = {};
    while (*settings != '\0') {
        const span name = take(&settings, "=:");
        uint32_t i = 0;
        while (i < count && !same(split(method->parameters[i]).name, name)) {
            i++;
        }
        if (i == count) {
            return unknown(ctx, method, name);
        }
        if (name.text[name.length] != '=' || given[i]) {
            return INVALID(ctx, given[i] ? "%.*s is given twice" : "%.*s needs '=' and a value",
                           name.length, name.text);
        }
        given[i] = true;
        TRY(read_value(ctx, split(method->parameters[i]), take(&settings, ":"), &values[i]));
    }
    return PPR_OK;
}

void ppr_parameters_write(const ppr_method *method, const double *values, ppr_text *text) {
    ppr_text_add(text, method->name);
    for (uint32_t i = 0; i < ppr_parameter_count(method); i++) {
        const parameter spec = split(method->parameters[i]);
        ppr_text_format(text, ":%.*s=", spec.name.length, spec.name.text);
        if (is(spec.kind, "word")) {
            const span word = item_at(spec.range, (uint32_t)values[i]);
            ppr_text_bytes(text, word.text, (size_t)word.length);
        } else {
            ppr_text_add(text, isnan(values[i]) ? "auto" : ppr_number_text(values[i]).text);
        }
    }
}

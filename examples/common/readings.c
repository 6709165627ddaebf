#include "readings.h"

#include <math.h>
#include <string.h>

static const char *list_names(const ppr_variables *variables) {
    const char *list = "none";
    for (uint32_t i = 0; i < ppr_variables_count(variables); i++) {
        ppr_variable variable;
        ppr_variable_init(&variable, sizeof variable);
        cli_check(ppr_variables_get(nullptr, variables, i, &variable));
        list = i > 0 ? cli_format("%.300s, %s", list, variable.name) : variable.name;
    }
    return list;
}

/* Names and values may have = in them, so the first that follows a variable's name is the one. */
static uint32_t find_variable(const ppr_variables *variables, const char *word,
                              const char **value) {
    for (const char *sign = strchr(word, '='); sign != nullptr; sign = strchr(sign + 1, '=')) {
        int length = (int)(sign - word);
        *value = sign + 1;
        uint32_t index = ppr_variables_find(variables, cli_format("%.*s", length, word));
        while (index == PPR_NONE && length > 0 && word[length - 1] == ' ') {
            index = ppr_variables_find(variables, cli_format("%.*s", --length, word));
            *value += strspn(*value, " ");
        }
        if (index != PPR_NONE) {
            return index;
        }
    }
    cli_fail("'%s' is not NAME=VALUE for any of these names: %s", word, list_names(variables));
}

double *cli_readings(ppr_context *context, const ppr_variables *variables, cli_words words) {
    const uint32_t count = ppr_variables_count(variables);
    double *values = cli_allocate(count, sizeof *values);
    bool *given = cli_allocate(count, sizeof *given);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = NAN;
    }
    for (uint32_t i = 0; i < words.count; i++) {
        const char *value = nullptr;
        const uint32_t index = find_variable(variables, words.items[i], &value);
        if (given[index]) {
            cli_fail("'%s' gives a value for the second time", words.items[i]);
        }
        given[index] = true;
        cli_check(ppr_variables_parse(context, variables, index, value, &values[index]));
    }
    return values;
}

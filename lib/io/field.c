#include "io/field.h"

#include "base/number.h"

#include <string.h>

/* It looks past apostrophes, so that a name which has its own also reads back unchanged. */
static bool like_formula(const char *field) {
    const char first = field[strspn(field, "' ")];
    return first != '\0' && strchr("=+-@\t\r\n", first) != nullptr;
}

bool ppr_csv_is_guarded(const char *field) {
    return field[0] == '\'' && like_formula(field);
}

void ppr_csv_write_text(ppr_text *text, const char *field) {
    const char *quote = strpbrk(field, ",;\"\t\r\n") != nullptr ? "\"" : "";
    double number = 0;
    ppr_text_add(text, quote);
    if (like_formula(field) && !ppr_parse_number(field, strlen(field), &number)) {
        ppr_text_add(text, "'");
    }
    for (const char *at = field; *at != '\0'; at++) {
        ppr_text_bytes(text, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    }
    ppr_text_add(text, quote);
}

#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Switches this thread alone. The C locale is built in, so asking for it takes no memory. */
static locale_t enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
}

static void leave_c_locale(locale_t before) {
    freelocale(uselocale(before));
}

size_t ppr_vformat(char *buffer, size_t capacity, const char *format, va_list arguments) {
    locale_t before = enter_c_locale();
    const int length = vsnprintf(buffer, capacity, format, arguments);
    leave_c_locale(before);
    return length > 0 ? (size_t)length : 0;
}

size_t ppr_format(char *buffer, size_t capacity, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t length = ppr_vformat(buffer, capacity, format, arguments);
    va_end(arguments);
    return length;
}

bool ppr_parse_number(const char *text, size_t length, double *value) {
    char copy[400];
    if (length == 0 || length >= sizeof copy) {
        return false;
    }
    memcpy(copy, text, length);
    copy[length] = '\0';
    if (strspn(copy, "0123456789+-.eE") != length) {
        return false;
    }
    char *end = nullptr;
    locale_t before = enter_c_locale();
    const double number = strtod(copy, &end);
    leave_c_locale(before);
    if (end != copy + length || !isfinite(number)) {
        return false;
    }
    *value = number;
    return true;
}

ppr_digits ppr_number_text(double value) {
    ppr_digits digits = {};
    for (int precision = 15; precision <= 17; precision++) {
        const size_t length = ppr_format(digits.text, sizeof digits.text, "%.*g", precision, value);
        double read = 0;
        if (ppr_parse_number(digits.text, length, &read) && read == value) {
            break;
        }
    }
    return digits;
}

/* Numbers to and from text, whatever locale the host has set. */
#pragma once

#include <ppr/context.h>

#include <stdarg.h>

/* snprintf in the C locale. Returns the length that the whole text has. */
PPR_PRINTF(3, 0)
size_t ppr_vformat(char *buffer, size_t capacity, const char *format, va_list arguments);
PPR_PRINTF(3, 4) size_t ppr_format(char *buffer, size_t capacity, const char *format, ...);

/* Reads a finite decimal number that fills all `length` bytes: no spaces, hex, inf or nan. */
[[nodiscard]] bool ppr_parse_number(const char *text, size_t length, double *value);

typedef struct ppr_digits {
    char text[32];
} ppr_digits;

/* The shortest of 15, 16 and 17 digits that reads back as the same number. */
ppr_digits ppr_number_text(double value);

/* Stepping through UTF-8. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The length of the character at `text`, of which `left` > 0 bytes remain; 0 if it is malformed. */
static inline size_t ppr_utf8_length(const char *text, size_t left) {
    const unsigned char *at = (const unsigned char *)text;
    const size_t length = at[0] >= 0xF0 ? 4 : at[0] >= 0xE0 ? 3 : 2;
    if (at[0] < 0xC2 || at[0] > 0xF4 || length > left) {
        return at[0] < 0x80;
    }
    uint32_t code = at[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0U) != 0x80) {
            return 0;
        }
        code = code << 6U | (at[i] & 0x3FU);
    }
    const uint32_t least = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80;
    return code >= least && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

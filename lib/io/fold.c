#include "io/fold.h"

/* From U+00E0 on, each letter's base, and the second byte of its accent as a combining mark. */
static const char bases[] = "aaaaaa ceeeeiiii nooooo  uuuuy y";
static const char accents[] = "\x80\x81\x82\x83\x88\x8A \xA7\x80\x81\x82\x88\x80\x81\x82\x88"
                              " \x83\x80\x81\x82\x83\x88  \x80\x81\x82\x88\x81 \x88";

static unsigned lower(unsigned code) {
    if ((code >= 'A' && code <= 'Z') || (code >= 0xC0 && code <= 0xDE && code != 0xD7) ||
        (code >= 0x391 && code <= 0x3A9) || (code >= 0x410 && code <= 0x42F)) {
        return code + 0x20;
    }
    return code >= 0x400 && code <= 0x40F ? code + 0x50 : code;
}

unsigned ppr_fold(const char **text) {
    const unsigned char *at = (const unsigned char *)*text;
    if (at[0] >= 0xC2 && at[0] <= 0xDF && (at[1] & 0xC0U) == 0x80) {
        const unsigned code = (at[0] & 0x1FU) << 6U | (at[1] & 0x3FU);
        *text += 2;
        return code == 0xA0 ? ' ' : lower(code);
    }
    /* Longer characters go by a byte at a time, with codes that no other has. */
    const unsigned code = at[0] < 0x80 ? lower(at[0]) : 0x800U + at[0];
    *text += code != 0;
    for (unsigned i = 0; code >= 'a' && at[1] == 0xCC && bases[i] != '\0'; i++) {
        if ((unsigned char)bases[i] == code && (unsigned char)accents[i] == at[2]) {
            *text += 2;
            return 0xE0 + i;
        }
    }
    return code;
}

/* Dates and times in their common spellings. */
#pragma once

#include <stdint.h>

/* The ways to read three numbers as a date. */
enum { PPR_YEAR_FIRST, PPR_DAY_FIRST, PPR_MONTH_FIRST, PPR_LAYOUTS };

typedef struct ppr_moment {
    double seconds[PPR_LAYOUTS]; /* Since 1970, or since midnight if there is no date. */
    unsigned layouts;            /* A bit for each that gives a real date. */
    bool plain;                  /* Its spelling fixes the layout, so all of them agree. */
    bool has_date;
    bool has_zone;
} ppr_moment;

/* False unless the whole text is a date, a time of day, or both. */
[[nodiscard]] bool ppr_parse_moment(const char *text, ppr_moment *moment);

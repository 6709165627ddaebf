#include "io/dates.h"

#include "io/sheet.h"

#include <math.h>

/* A number in a date, or a month's name. */
typedef struct part {
    int value;
    int digits; /* 0 for a name. */
} part;

static bool is_letter(char c) {
    return ppr_lower(c) >= 'a' && ppr_lower(c) <= 'z';
}

static bool skip(const char **at, const char *word) {
    size_t length = 0;
    while (word[length] != '\0' && ppr_lower((*at)[length]) == word[length]) {
        length++;
    }
    *at += word[length] == '\0' ? length : 0;
    return word[length] == '\0';
}

static part read_digits(const char **at, int most) {
    part number = {};
    for (; ppr_is_digit(**at) && number.digits < most; ++*at, number.digits++) {
        number.value = 10 * number.value + (**at - '0');
    }
    return number;
}

/* The number, from 1, of the name whose first three letters these are; or 0. */
static int read_name(const char **at, const char (*names)[4], int count) {
    for (int i = 0; i < count; i++) {
        if (skip(at, names[i])) {
            while (is_letter(**at)) {
                ++*at;
            }
            return i + 1;
        }
    }
    return 0;
}

static bool read_part(const char **at, part *read) {
    static const char months[][4] = {"jan", "feb", "mar", "apr", "may", "jun",
                                     "jul", "aug", "sep", "oct", "nov", "dec"};
    *read = read_digits(at, 4);
    read->value = read->digits > 0 ? read->value : read_name(at, months, 12);
    return read->digits > 0 ? !ppr_is_digit(**at) : read->value > 0;
}

/* Days since 1970, or NaN if there is no such date. */
static double days_of(part year, part month, part day) {
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if ((year.digits != 2 && year.digits != 4) || day.digits < 1 || day.digits > 2 ||
        month.digits > 2 || month.value < 1 || month.value > 12) {
        return NAN;
    }
    const int y = year.value + (year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900);
    const bool leap = y % 4 == 0 && (y % 100 != 0 || y % 400 == 0);
    const int length = before[month.value] - before[month.value - 1] + (leap && month.value == 2);
    if (day.value < 1 || day.value > length) {
        return NAN;
    }
    const int leap_days = (y - 1) / 4 - (y - 1) / 100 + (y - 1) / 400 - 477;
    return 365 * (y - 1970) + leap_days + before[month.value - 1] + (leap && month.value > 2) +
           day.value - 1;
}

static bool read_date(const char **at, ppr_moment *moment) {
    static const char weekdays[][4] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    *at += read_name(at, weekdays, 7) > 0 ? strspn(*at, ", ") : 0;
    part p[3] = {};
    bool dots = false;
    for (int i = 0; i < 3; i++) {
        dots |= i > 0 && **at == '.';
        *at += i > 0 ? strspn(*at, "-/., ") : 0;
        if (!read_part(at, &p[i])) {
            return false;
        }
    }
    const bool named = p[0].digits == 0 || p[1].digits == 0;
    const double days[PPR_LAYOUTS] = {
        [PPR_YEAR_FIRST] = (named || dots) && p[0].digits < 4 ? NAN : days_of(p[0], p[1], p[2]),
        [PPR_DAY_FIRST] = days_of(p[2], p[1], p[0]),
        [PPR_MONTH_FIRST] = dots && !named && p[1].value <= 12 ? NAN : days_of(p[2], p[0], p[1]),
    };
    moment->plain = named || p[0].digits == 4;
    const double only = fmax(days[0], fmax(days[1], days[2]));
    for (unsigned layout = 0; layout < PPR_LAYOUTS; layout++) {
        moment->seconds[layout] = 86400 * (moment->plain ? only : days[layout]);
        moment->layouts |= isnan(moment->seconds[layout]) ? 0 : 1U << layout;
    }
    return moment->layouts != 0;
}

/* Reads "Z", "UTC", "+02", "+0200" or "+02:00", if there, and takes it off the time. */
static bool read_zone(const char **at, double *seconds, bool *has_zone) {
    *has_zone = skip(at, "z") || skip(at, "utc") || skip(at, "gmt");
    const int sign = skip(at, "+") ? 1 : skip(at, "-") ? -1 : 0;
    if (sign == 0) {
        return true;
    }
    const part hours = read_digits(at, 2);
    skip(at, ":");
    const part minutes = read_digits(at, 2);
    *seconds -= sign * (3600 * hours.value + 60 * minutes.value);
    *has_zone = true;
    return hours.digits > 0 && hours.value < 24 && minutes.value < 60;
}

static bool read_time(const char **at, double *seconds, bool *has_zone) {
    const part hour = read_digits(at, 2);
    const part minute = skip(at, ":") ? read_digits(at, 2) : (part){};
    const part second = skip(at, ":") ? read_digits(at, 2) : (part){.digits = 2};
    const part fraction = skip(at, ".") || skip(at, ",") ? read_digits(at, 9) : (part){};
    *at += strspn(*at, " ");
    skip(at, "\u202F");
    const bool after_noon = skip(at, "pm");
    const bool twelve_hours = after_noon || skip(at, "am");
    *at += strspn(*at, " ");
    const int hours = twelve_hours ? hour.value % 12 + (after_noon ? 12 : 0) : hour.value;
    *seconds = 3600 * hours + 60 * minute.value + second.value;
    *seconds += fraction.value != 0 ? fraction.value / pow(10, fraction.digits) : 0;
    return hour.digits > 0 && hour.value <= (twelve_hours ? 12 : 24) && minute.digits == 2 &&
           minute.value < 60 && second.digits == 2 && second.value <= 60 &&
           read_zone(at, seconds, has_zone);
}

bool ppr_parse_moment(const char *text, ppr_moment *moment) {
    const char *at = text;
    *moment = (ppr_moment){.has_date = text[strspn(text, "0123456789")] != ':'};
    if (!moment->has_date) {
        moment->plain = true;
        moment->layouts = (1U << PPR_LAYOUTS) - 1;
    } else if (!read_date(&at, moment)) {
        return false;
    }
    at += strspn(at, ", Tt");
    double seconds = 0;
    if (*at != '\0' && !read_time(&at, &seconds, &moment->has_zone)) {
        return false;
    }
    for (int layout = 0; layout < PPR_LAYOUTS; layout++) {
        moment->seconds[layout] += seconds;
    }
    return *at == '\0';
}

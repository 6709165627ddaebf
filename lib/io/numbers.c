/* A column as numbers, with a decimal point or comma, and perhaps marks between thousands. */
#include "base/context.h"
#include "base/number.h"
#include "io/sheet.h"
#include "mdp/domain.h"

#include <math.h>

enum : unsigned { POINT = 1, COMMA = 2, EITHER = POINT | COMMA };

/* Up to 15 digits, and their power of ten, are exact, so one division rounds as strtod() does. */
static bool read_short(const char *at, char mark, double *value) {
    int64_t digits = 0;
    int count = 0;
    double scale = 1;
    bool fraction = false;
    for (; *at != '\0' && count <= 15; at++) {
        if (ppr_is_digit(*at)) {
            digits = 10 * digits + (*at - '0');
            scale *= fraction ? 10 : 1;
            count++;
        } else if (*at == mark && !fraction) {
            fraction = true;
        } else {
            return false;
        }
    }
    *value = (double)digits / scale;
    return count > 0 && count <= 15;
}

/* The length of the mark at `at`, if it is one that goes between thousands and three digits
 * follow. */
static size_t group_mark(const char *at, char mark) {
    size_t length = *at == (mark == '.' ? ',' : '.') || *at == ' ' || *at == '\'';
    length = strncmp(at, "\u00A0", 2) == 0 ? 2 : strncmp(at, "\u202F", 3) == 0 ? 3 : length;
    return length > 0 && strspn(at + length, "0123456789") == 3 ? length : 0;
}

static bool read_long(const char *at, char mark, double *value) {
    char plain[400];
    if (strlen(at) >= sizeof plain || !(ppr_is_digit(*at) || *at == mark)) {
        return false;
    }
    size_t length = strspn(at, "0123456789");
    const bool may_group = length >= 1 && length <= 3 && at[0] != '0';
    memcpy(plain, at, length);
    at += length;
    for (size_t skip = 0; may_group && (skip = group_mark(at, mark)) > 0; at += skip + 3) {
        memcpy(plain + length, at + skip, 3);
        length += 3;
    }
    for (; *at != '\0'; at++) {
        if (*at == '.' && mark != '.') {
            return false;
        }
        plain[length++] = (char)(*at == mark ? '.' : *at);
    }
    return ppr_parse_number(plain, length, value);
}

static bool read_with(const char *cell, char mark, double *value) {
    const size_t minus = cell[0] == '-' ? 1 : strncmp(cell, "\u2212", 3) == 0 ? 3 : 0;
    const char *digits = cell + minus + (cell[0] == '+');
    if (!read_short(digits, mark, value) && !read_long(digits, mark, value)) {
        return false;
    }
    *value = minus > 0 && *value != 0 ? -*value : *value;
    return true;
}

/* What a cell is worth under each decimal mark, and the marks under which it is a number. */
typedef struct reading {
    double with_point;
    double with_comma;
    unsigned marks;
} reading;

static reading read_cell(const char *cell) {
    reading read = {};
    read.marks = read_with(cell, '.', &read.with_point) ? POINT : 0;
    const char *mark = strpbrk(cell, ".,");
    if (mark == nullptr) {
        read.with_comma = read.with_point;
        read.marks = read.marks != 0 ? EITHER : 0;
    } else if (*mark == ',' || read.marks == 0 || group_mark(mark, ',') > 0) {
        read.marks |= read_with(cell, ',', &read.with_comma) ? COMMA : 0;
    }
    return read;
}

ppr_census ppr_column_census(const ppr_column *column) {
    ppr_census census = {};
    const char *cell = column->cells;
    for (uint32_t row = 0; row < column->sheet->rows; row++, cell = ppr_next_cell(cell)) {
        const unsigned marks = read_cell(cell).marks;
        census.numbers += marks != 0;
        census.marks |= marks != EITHER ? marks : 0;
        if (marks == 0 && !ppr_is_missing(cell) && census.words++ == 0) {
            census.first_word = row;
        }
    }
    return census;
}

/* The decimal mark for cells such as "1,234": that which the column proves; else that which the
 * table's other numbers prove; else 0, for unknown, or EITHER, for conflict. */
static unsigned proven_mark(const ppr_column *column) {
    const ppr_sheet *sheet = column->sheet;
    const unsigned own = ppr_column_census(column).marks;
    unsigned marks = own;
    for (uint32_t i = 0; own == 0 && marks != EITHER && i < sheet->count; i++) {
        if (ppr_has(sheet->columns[i]) && sheet->columns[i] != column) {
            const ppr_census other = ppr_column_census(sheet->columns[i]);
            marks |= other.words == 0 ? other.marks : 0;
        }
    }
    return marks;
}

/* With no proof, only the decimal mark that usually goes with the separator is taken on trust. */
static ppr_status settle(const ppr_column *column, uint32_t row, const char *cell, unsigned proven,
                         reading *read) {
    const bool semicolons = column->sheet->separator == ';';
    if (proven == POINT || proven == COMMA) {
        read->marks = proven;
    } else if (proven == 0 && strchr(cell, semicolons ? ',' : '.') != nullptr) {
        read->marks = semicolons ? COMMA : POINT;
    } else {
        return BAD_CELL(column, row,
                        "'%s' is ambiguous: it may be %.15g or %.15g; save numbers with one kind "
                        "of decimal mark and none between thousands",
                        cell, read->with_point, read->with_comma);
    }
    return PPR_OK;
}

static ppr_status read_word(const ppr_column *column, uint32_t row, const char *cell,
                            double *value) {
    if (ppr_is_missing(cell)) {
        *value = NAN;
    } else if (ppr_is_word(cell, "true") || ppr_is_word(cell, "false")) {
        *value = ppr_is_word(cell, "true");
    } else {
        return BAD_CELL(column, row, "'%.60s' is not a finite number", cell);
    }
    return PPR_OK;
}

ppr_status ppr_column_numbers(ppr_pool *pool, const ppr_column *column, double **values) {
    const uint32_t rows = column->sheet->rows;
    double *numbers = NEW(pool, double, rows);
    TRY(ppr_pool_check(pool));
    unsigned proven = 0;
    bool looked = false;
    const char *cell = column->cells;
    for (uint32_t row = 0; row < rows; row++, cell = ppr_next_cell(cell)) {
        reading read = read_cell(cell);
        if (read.marks == EITHER && read.with_point != read.with_comma) {
            proven = looked ? proven : proven_mark(column);
            looked = true;
            TRY(settle(column, row, cell, proven, &read));
        }
        numbers[row] = read.marks == COMMA ? read.with_comma : read.with_point;
        if (read.marks == 0) {
            TRY(read_word(column, row, cell, &numbers[row]));
        }
    }
    *values = numbers;
    return ppr_progress(pool->ctx, "converting columns", 0, 0);
}

ppr_status ppr_column_known_numbers(ppr_pool *pool, const ppr_column *column, double **values) {
    TRY(ppr_column_numbers(pool, column, values));
    for (uint32_t row = 0; row < column->sheet->rows; row++) {
        if (isnan((*values)[row])) {
            return BAD_CELL(column, row, "the value is missing, and a number is needed");
        }
    }
    return PPR_OK;
}

ppr_status ppr_column_chances(ppr_pool *pool, const ppr_column *column, double **values) {
    TRY(ppr_column_known_numbers(pool, column, values));
    for (uint32_t row = 0; row < column->sheet->rows; row++) {
        if ((*values)[row] < 0 || (*values)[row] > 1 + PPR_SUM_TOLERANCE) {
            return BAD_CELL(column, row, "%.9g is not between 0 and 1", (*values)[row]);
        }
    }
    return PPR_OK;
}

/* The one reader of tables. Ask for columns by name, read the file, and then take each column as
 * numbers, times or labels. A column is kept as text until then, since what "1,234" or 01/02/2024
 * means can depend on any other row. */
#pragma once

#include "base/names.h"
#include "io/records.h"

#include <string.h>

typedef struct ppr_column {
    const struct ppr_sheet *sheet;
    const char *name;
    uint32_t position; /* In the file; PPR_NONE if it is absent. */
    bool optional;
    char *cells; /* End to end, each with its terminator. */
    size_t bytes;
} ppr_column;

/* Set `pool.ctx` and `path`, and clear the pool afterwards. */
typedef struct ppr_sheet {
    ppr_pool pool;
    const char *path;
    bool keep_rest; /* Every other column that has a name follows those asked for. */
    ppr_column **columns;
    uint32_t count;
    uint32_t asked;
    uint32_t rows;
    uint32_t *lines; /* For each row. */
    char separator;
} ppr_sheet;

/* Sets *column, unless `name` is null. A column may be asked for more than once. */
[[nodiscard]] ppr_status ppr_sheet_need(ppr_sheet *sheet, const char *name, ppr_column **column);
[[nodiscard]] ppr_status ppr_sheet_want(ppr_sheet *sheet, const char *name, ppr_column **column);

/* Reads the file. A table with no rows is refused unless it `may_be_empty`. */
[[nodiscard]] ppr_status ppr_sheet_read(ppr_sheet *sheet, bool may_be_empty);

/* Finds the header row and the separator that have most of the columns asked for, sets each
 * column's position, and leaves `records` just after the header. */
[[nodiscard]] ppr_status ppr_sheet_find_header(ppr_sheet *sheet, ppr_records *records,
                                               ppr_record *header);

/* Equal but for letter case, spaces and the marks that stand for spaces. */
bool ppr_same_heading(const char *a, const char *b);

static inline bool ppr_has(const ppr_column *column) {
    return column != nullptr && column->position != PPR_NONE;
}

static inline const char *ppr_next_cell(const char *cell) {
    return cell + strlen(cell) + 1;
}

/* For messages: it takes time linear in `row`. */
const char *ppr_cell(const ppr_column *column, uint32_t row);

/* Empty, NA, ? and the like. */
bool ppr_is_missing(const char *cell);

/* Puts the file, line and column before the message. */
[[gnu::cold]] void ppr_blame_cell(const ppr_column *column, uint32_t row);

#define BAD_CELL(column, row, ...)                                                                 \
    (ppr_context_fail((column)->sheet->pool.ctx, PPR_ERROR_FORMAT, __VA_ARGS__),                   \
     ppr_blame_cell(column, row), (ppr_status)PPR_ERROR_FORMAT)

/* Reads a number for each row, NaN where it is missing. True and false are 1 and 0. */
[[nodiscard]] ppr_status ppr_column_numbers(ppr_pool *pool, const ppr_column *column,
                                            double **values);

/* As ppr_column_numbers(), but none may be missing. */
[[nodiscard]] ppr_status ppr_column_known_numbers(ppr_pool *pool, const ppr_column *column,
                                                  double **values);

/* The same, and each must be from 0 to 1. */
[[nodiscard]] ppr_status ppr_column_chances(ppr_pool *pool, const ppr_column *column,
                                            double **values);

/* How many of a column's cells are written as numbers, and how many as other words. */
typedef struct ppr_census {
    uint32_t numbers;
    uint32_t words;
    uint32_t first_word; /* Its row. */
    unsigned marks;      /* The decimal marks that some cell proves. */
} ppr_census;

ppr_census ppr_column_census(const ppr_column *column);

/* Reads numbers, or dates and times as seconds. None may be missing. */
[[nodiscard]] ppr_status ppr_column_order(ppr_pool *pool, const ppr_column *column,
                                          double **values);

static inline char ppr_lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline bool ppr_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Equal but for letter case to `word`, which is in lower case. */
static inline bool ppr_is_word(const char *text, const char *word) {
    while (*word != '\0' && ppr_lower(*text) == *word) {
        text++;
        word++;
    }
    return *text == '\0' && *word == '\0';
}

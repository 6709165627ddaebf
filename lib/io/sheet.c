#include "io/sheet.h"

#include "base/context.h"

#include <ppr/variables.h>

static ppr_status add_column(ppr_sheet *sheet, const char *name, bool optional,
                             ppr_column **column) {
    if (name == nullptr) {
        return PPR_OK;
    }
    ppr_pool *pool = &sheet->pool;
    TRY_AT(pool->ctx,
           ppr_check_limit(pool->ctx, "columns", sheet->count + 1ULL, 2ULL * PPR_MAX_VARIABLES),
           "%s", sheet->path);
    TRY(ppr_pool_grow(pool, (void *)&sheet->columns, sheet->count + 1, sizeof(ppr_column *)));
    ppr_column *added = NEW(pool, ppr_column, 1);
    const char *copy = ppr_pool_string(pool, name, strlen(name));
    TRY(ppr_pool_check(pool));
    *added = (ppr_column){.sheet = sheet, .name = copy, .position = PPR_NONE, .optional = optional};
    sheet->columns[sheet->count++] = added;
    *column = added;
    return PPR_OK;
}

ppr_status ppr_sheet_need(ppr_sheet *sheet, const char *name, ppr_column **column) {
    return add_column(sheet, name, false, column);
}

ppr_status ppr_sheet_want(ppr_sheet *sheet, const char *name, ppr_column **column) {
    return add_column(sheet, name, true, column);
}

static ppr_status add_rest(ppr_sheet *sheet, const ppr_record *header) {
    bool *taken = NEW(&sheet->pool, bool, header->fields);
    TRY(ppr_pool_check(&sheet->pool));
    for (uint32_t i = 0; i < sheet->asked; i++) {
        if (ppr_has(sheet->columns[i])) {
            taken[sheet->columns[i]->position] = true;
        }
    }
    for (uint32_t field = 0; field < header->fields; field++) {
        const char *name = ppr_record_field(header, field);
        ppr_column *column = nullptr;
        TRY(ppr_sheet_need(sheet, taken[field] || name[0] == '\0' ? nullptr : name, &column));
        if (column != nullptr) {
            column->position = field;
        }
    }
    return PPR_OK;
}

/* The fields up to the last that is not empty. */
static uint32_t filled_width(const ppr_record *record) {
    uint32_t width = record->fields;
    while (width > 0 && ppr_record_field(record, width - 1)[0] == '\0') {
        width--;
    }
    return width;
}

static bool has_gap(const ppr_record *record, uint32_t width) {
    uint32_t field = 0;
    while (field < width && ppr_record_field(record, field)[0] != '\0') {
        field++;
    }
    return field < width;
}

static ppr_status add_row(ppr_sheet *sheet, const ppr_record *record, uint32_t width) {
    ppr_pool *pool = &sheet->pool;
    if (record->fields < width || filled_width(record) > width) {
        const bool is_short = record->fields < width;
        return FAIL(pool->ctx, PPR_ERROR_FORMAT,
                    "%s, line %u, column %u: the header has %u columns, and this row, which starts "
                    "with '%.40s', has %u%s",
                    sheet->path, record->line, (is_short ? record->fields : width) + 1, width,
                    record->text, record->fields,
                    is_short ? "" : "; a field with the separator in it needs quotes");
    }
    TRY(ppr_check_limit(pool->ctx, "rows", sheet->rows + 1ULL, PPR_MAX_ROWS));
    TRY(GROW(pool, sheet->lines, sheet->rows + 1));
    sheet->lines[sheet->rows++] = record->line;
    for (uint32_t i = 0; i < sheet->count; i++) {
        ppr_column *column = sheet->columns[i];
        if (ppr_has(column)) {
            const uint32_t *start = &record->starts[column->position];
            const size_t size = start[1] - start[0];
            TRY(GROW(pool, column->cells, column->bytes + size));
            memcpy(column->cells + column->bytes, record->text + start[0], size);
            column->bytes += size;
        }
    }
    return PPR_OK;
}

static ppr_status read_rows(ppr_sheet *sheet, ppr_records *records) {
    ppr_record record = {};
    TRY(ppr_sheet_find_header(sheet, records, &record));
    const uint32_t width = filled_width(&record);
    if (sheet->keep_rest) {
        TRY(add_rest(sheet, &record));
    }
    uint32_t totals = 0;
    bool ends_in_total = false;
    TRY(ppr_records_next(records, &record));
    while (record.fields > 0) {
        TRY(add_row(sheet, &record, width));
        const bool total = ppr_is_word(record.text, "total") || ppr_is_word(record.text, "totals");
        totals += total;
        ends_in_total = total && totals == 1 && has_gap(&record, width);
        TRY(ppr_records_next(records, &record));
    }
    if (ends_in_total) {
        return FAIL(
            sheet->pool.ctx, PPR_ERROR_FORMAT,
            "%s, line %u, column 1: this looks like a row of totals, not of data; delete it",
            sheet->path, sheet->lines[sheet->rows - 1]);
    }
    return PPR_OK;
}

ppr_status ppr_sheet_read(ppr_sheet *sheet, bool may_be_empty) {
    sheet->asked = sheet->count;
    ppr_records *records = nullptr;
    ppr_status status = ppr_records_open(&sheet->pool, sheet->path, &records);
    if (status == PPR_OK) {
        status = read_rows(sheet, records);
    }
    ppr_records_close(records);
    if (status == PPR_OK && sheet->rows == 0 && !may_be_empty) {
        return FAIL(sheet->pool.ctx, PPR_ERROR_FORMAT, "%s has no rows below its header",
                    sheet->path);
    }
    return status;
}

const char *ppr_cell(const ppr_column *column, uint32_t row) {
    const char *cell = column->cells;
    while (row-- > 0) {
        cell = ppr_next_cell(cell);
    }
    return cell;
}

bool ppr_is_missing(const char *cell) {
    static const char words[][5] = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"};
    for (size_t i = 0; !ppr_is_digit(cell[0]) && i < sizeof words / sizeof *words; i++) {
        if (cell[0] == words[i][0] && strcmp(cell, words[i]) == 0) {
            return true;
        }
    }
    return false;
}

void ppr_blame_cell(const ppr_column *column, uint32_t row) {
    const ppr_sheet *sheet = column->sheet;
    ppr_prefix_error(sheet->pool.ctx, PPR_ERROR_FORMAT, "%s, line %u, column '%s'", sheet->path,
                     sheet->lines[row], column->name);
}

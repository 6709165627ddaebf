/* Finding a table's header row and separator from the columns that are asked for. */
#include "base/context.h"
#include "base/text.h"
#include "io/fold.h"
#include "io/sheet.h"

constexpr uint32_t LAST_HEADER_LINE = 50;

typedef struct candidate {
    uint32_t line; /* 0 for none. */
    uint32_t matches;
    uint32_t names;
    char separator;
} candidate;

static unsigned next_letter(const char **text) {
    unsigned code = ' ';
    while (code == ' ' || code == '_' || code == '.' || code == '-' || code == '\n' ||
           code == '\r') {
        code = ppr_fold(text);
    }
    return code;
}

bool ppr_same_heading(const char *a, const char *b) {
    for (unsigned letter = 1; letter != 0;) {
        letter = next_letter(&a);
        if (letter != next_letter(&b)) {
            return false;
        }
    }
    return true;
}

/* The field that has a column's name, exactly if any does. *twin is another as good. */
static uint32_t find_field(const ppr_record *record, const char *name, uint32_t *twin) {
    uint32_t found = PPR_NONE;
    int best = 0;
    *twin = PPR_NONE;
    for (uint32_t field = 0; field < record->fields; field++) {
        const char *heading = ppr_record_field(record, field);
        if (heading[0] == '\0' || !ppr_same_heading(heading, name)) {
            continue;
        }
        const int likeness = strcmp(heading, name) == 0 ? 2 : 1;
        if (likeness > best) {
            best = likeness;
            found = field;
            *twin = PPR_NONE;
        } else if (likeness == best) {
            *twin = field;
        }
    }
    return found;
}

static candidate assess(const ppr_sheet *sheet, const ppr_record *record, char separator) {
    /* The first field always counts, since a column of row numbers often has no name. */
    candidate row = {.line = record->line, .names = 1, .separator = separator};
    for (uint32_t field = 1; field < record->fields; field++) {
        row.names += ppr_record_field(record, field)[0] != '\0';
    }
    for (uint32_t i = 0; i < sheet->count; i++) {
        uint32_t twin = 0;
        row.matches += find_field(record, sheet->columns[i]->name, &twin) != PPR_NONE;
    }
    return row;
}

static ppr_status choose(const ppr_sheet *sheet, ppr_records *records, candidate *best,
                         uint32_t *unreadable) {
    for (uint32_t line = 1; line <= LAST_HEADER_LINE; line++) {
        int failures = 0;
        for (const char *separator = ",;\t"; *separator != '\0'; separator++) {
            ppr_record record = {};
            if (!ppr_records_restart(records, line, *separator, true)) {
                return PPR_OK;
            }
            const ppr_status status = ppr_records_next(records, &record);
            if (status == PPR_ERROR_FORMAT) {
                /* A title or the wrong separator, unless no separator gets through the line. */
                *unreadable = *unreadable == 0 && ++failures == 3 ? line : *unreadable;
                continue;
            }
            TRY(status);
            const candidate row = assess(sheet, &record, *separator);
            if (record.fields > 0 && (row.matches > best->matches ||
                                      (row.matches == best->matches && row.names > best->names))) {
                *best = row;
            }
        }
    }
    return PPR_OK;
}

static ppr_status lacks(const ppr_sheet *sheet, const ppr_record *header, const char *name) {
    char list[400];
    ppr_text text = ppr_text_start(list, sizeof list);
    for (uint32_t field = 0; field < header->fields; field++) {
        if (text.length > sizeof list - 80) {
            ppr_text_add(&text, ", ...");
            break;
        }
        ppr_text_format(&text, "%s'%.60s'", field > 0 ? ", " : "", ppr_record_field(header, field));
    }
    return FAIL(sheet->pool.ctx, PPR_ERROR_FORMAT, "%s has no column '%s'; line %u has %s",
                sheet->path, name, header->line, list);
}

ppr_status ppr_sheet_find_header(ppr_sheet *sheet, ppr_records *records, ppr_record *header) {
    ppr_context *ctx = sheet->pool.ctx;
    candidate best = {.separator = ','};
    uint32_t unreadable = 0;
    TRY(choose(sheet, records, &best, &unreadable));
    ppr_clear_error(ctx);
    if (best.matches == 0) {
        best.line = unreadable > 0 ? unreadable : 1; /* The line that says best what is wrong. */
    }
    sheet->separator = best.separator;
    ppr_records_restart(records, best.line, best.separator, false);
    TRY(ppr_records_next(records, header));
    if (header->fields == 0) {
        return FAIL(ctx, PPR_ERROR_FORMAT, "%s is empty", sheet->path);
    }
    for (uint32_t i = 0; i < sheet->count; i++) {
        ppr_column *column = sheet->columns[i];
        uint32_t twin = PPR_NONE;
        column->position = find_field(header, column->name, &twin);
        if (twin != PPR_NONE) {
            return FAIL(ctx, PPR_ERROR_FORMAT,
                        "%s, line %u: columns %u and %u are both called '%s'", sheet->path,
                        header->line, column->position + 1, twin + 1, column->name);
        }
        if (!ppr_has(column) && !column->optional) {
            return lacks(sheet, header, column->name);
        }
    }
    return PPR_OK;
}

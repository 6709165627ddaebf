#include "io/labels.h"

#include "base/context.h"
#include "base/sort.h"
#include "io/fold.h"

typedef struct ppr_spelling {
    uint32_t rows;
    uint32_t key;
    uint32_t label;
} ppr_spelling;

static bool holds_values(const ppr_labels *labels) {
    return labels->kind == PPR_VALUES || labels->kind == PPR_CODES;
}

/* The length of a spelling without the ".0" of a whole number. Three zeros may be thousands. */
static size_t plain_length(const char *text) {
    const size_t sign = text[0] == '-';
    const size_t whole = sign + strspn(text + sign, "0123456789");
    if (whole > sign && (text[whole] == '.' || text[whole] == ',')) {
        const size_t zeros = strspn(text + whole + 1, "0");
        if (zeros > 0 && zeros != 3 && text[whole + 1 + zeros] == '\0') {
            return whole;
        }
    }
    return strlen(text);
}

static ppr_status make_key(ppr_labels *labels, const char *text, size_t *length) {
    size_t end = plain_length(text);
    TRY(GROW(labels->pool, labels->key, 2 * end + 1));
    if (holds_values(labels) && (ppr_is_word(text, "true") || ppr_is_word(text, "false"))) {
        labels->key[0] = ppr_is_word(text, "true") ? '1' : '0';
        *length = 1;
        return PPR_OK;
    }
    end -= end > 1 && text[end - 1] == '.' && text[end - 2] != '.'; /* As typed after a word. */
    size_t used = 0;
    for (const char *at = text; at < text + end;) {
        const unsigned code = ppr_fold(&at);
        if (code >= 0x80) {
            labels->key[used++] = (char)(0x80U | code >> 6U);
            labels->key[used++] = (char)(0x80U | (code & 0x3FU));
        } else if (code != '\r' && (code != ' ' || used == 0 || labels->key[used - 1] != ' ')) {
            labels->key[used++] = (char)code;
        }
    }
    *length = used;
    return PPR_OK;
}

static ppr_status add_spelling(ppr_labels *labels, const char *text, uint32_t *code) {
    const uint32_t known = labels->spellings.count;
    TRY(ppr_names_intern(labels->pool, &labels->spellings, text, strlen(text), code));
    if (*code < known) {
        return PPR_OK;
    }
    size_t length = 0;
    TRY(GROW(labels->pool, labels->uses, known + 1));
    TRY(make_key(labels, text, &length));
    return ppr_names_intern(labels->pool, &labels->keys, labels->key, length,
                            &labels->uses[known].key);
}

ppr_status ppr_labels_gather(ppr_labels *labels, const ppr_column *column, uint32_t **codes) {
    const uint32_t rows = column->sheet->rows;
    uint32_t *code = NEW(labels->pool, uint32_t, rows);
    TRY(ppr_pool_check(labels->pool));
    const char *previous = "";
    const char *cell = column->cells;
    for (uint32_t row = 0; row < rows; row++, previous = cell, cell = ppr_next_cell(cell)) {
        if (holds_values(labels) ? ppr_is_missing(cell) : cell[0] == '\0') {
            code[row] = PPR_NONE;
            continue;
        }
        if (strcmp(cell, previous) == 0) {
            code[row] = code[row - 1];
        } else {
            TRY(add_spelling(labels, cell, &code[row]));
        }
        labels->uses[code[row]].rows++;
    }
    *codes = code;
    return ppr_progress(labels->pool->ctx, "converting columns", 0, 0);
}

static bool bytes_before(const void *a, const void *b, const void *names) {
    const char *const *items = ((const ppr_names *)names)->items;
    return strcmp(items[*(const uint32_t *)a], items[*(const uint32_t *)b]) < 0;
}

bool ppr_code_before(const void *a, const void *b, const void *names) {
    const char *const *items = ((const ppr_names *)names)->items;
    const size_t first = strspn(items[*(const uint32_t *)a], "0123456789");
    const size_t second = strspn(items[*(const uint32_t *)b], "0123456789");
    return first != second ? first < second : bytes_before(a, b, names);
}

/* Lists the spellings that name the labels: each one if they are exact, else each key's commonest,
 * with ties settled by their bytes so that the order of the rows does not matter. */
static uint32_t choose_spellings(const ppr_labels *labels, uint32_t *chosen) {
    const bool exact = labels->kind == PPR_EXACT_NAMES;
    uint32_t count = 0;
    for (uint32_t spelling = 0; spelling < labels->spellings.count; spelling++) {
        const ppr_spelling *use = &labels->uses[spelling];
        if (exact || use->key == count) {
            chosen[count++] = spelling;
            continue;
        }
        const uint32_t rows = labels->uses[chosen[use->key]].rows;
        if (use->rows > rows ||
            (use->rows == rows && bytes_before(&chosen[use->key], &spelling, &labels->spellings))) {
            chosen[use->key] = spelling;
        }
    }
    return count;
}

ppr_status ppr_labels_finish(ppr_labels *labels) {
    ppr_pool *pool = labels->pool;
    uint32_t *chosen = NEW(pool, uint32_t, labels->spellings.count);
    bool *taken = NEW(pool, bool, labels->keys.count);
    labels->key_label = NEW(pool, uint32_t, labels->keys.count);
    TRY(ppr_pool_check(pool));
    const uint32_t count = choose_spellings(labels, chosen);
    if (holds_values(labels)) {
        ppr_sort(chosen, count, sizeof *chosen,
                 labels->kind == PPR_CODES ? ppr_code_before : bytes_before, &labels->spellings);
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *text = labels->spellings.items[chosen[i]];
        ppr_spelling *use = &labels->uses[chosen[i]];
        TRY(ppr_names_intern(pool, &labels->names, text,
                             holds_values(labels) ? plain_length(text) : strlen(text),
                             &use->label));
        labels->key_label[use->key] = taken[use->key] ? PPR_NONE : use->label;
        taken[use->key] = true;
    }
    for (uint32_t i = 0; labels->kind != PPR_EXACT_NAMES && i < labels->spellings.count; i++) {
        labels->uses[i].label = labels->key_label[labels->uses[i].key];
    }
    return PPR_OK;
}

void ppr_labels_recode(const ppr_labels *labels, uint32_t *codes, uint32_t rows) {
    for (uint32_t row = 0; row < rows; row++) {
        codes[row] = codes[row] != PPR_NONE ? labels->uses[codes[row]].label : PPR_NONE;
    }
}

ppr_status ppr_labels_read(ppr_labels *labels, const ppr_column *column, uint32_t **codes) {
    TRY(ppr_labels_gather(labels, column, codes));
    TRY(ppr_labels_finish(labels));
    ppr_labels_recode(labels, *codes, column->sheet->rows);
    return PPR_OK;
}

ppr_status ppr_labels_declare(ppr_labels *labels, const ppr_names *names) {
    for (uint32_t i = 0; i < names->count; i++) {
        uint32_t code = 0;
        TRY(add_spelling(labels, names->items[i], &code));
    }
    const ppr_label_kind kind = labels->kind; /* It still decides how keys are made. */
    labels->kind = PPR_EXACT_NAMES;
    const ppr_status status = ppr_labels_finish(labels);
    labels->kind = kind;
    return status;
}

bool ppr_labels_has_twin(const ppr_labels *labels, uint32_t label) {
    return labels->key_label[labels->uses[label].key] == PPR_NONE;
}

ppr_status ppr_labels_find(ppr_labels *labels, const char *text, uint32_t *label) {
    const uint32_t spelling = ppr_names_find(&labels->spellings, text, strlen(text));
    if (spelling != PPR_NONE && strcmp(labels->spellings.items[spelling], text) == 0) {
        *label = labels->uses[spelling].label;
        return PPR_OK;
    }
    size_t length = 0;
    TRY(make_key(labels, text, &length));
    const uint32_t key = ppr_names_find(&labels->keys, labels->key, length);
    *label = key != PPR_NONE ? labels->key_label[key] : PPR_NONE;
    return PPR_OK;
}

ppr_status ppr_labels_match(ppr_labels *labels, const ppr_column *column, const char *what,
                            uint32_t **codes) {
    const uint32_t rows = column->sheet->rows;
    uint32_t *code = NEW(labels->pool, uint32_t, rows);
    TRY(ppr_pool_check(labels->pool));
    const char *previous = nullptr;
    const char *cell = column->cells;
    for (uint32_t row = 0; row < rows; row++, previous = cell, cell = ppr_next_cell(cell)) {
        if (row > 0 && strcmp(cell, previous) == 0) {
            code[row] = code[row - 1];
            continue;
        }
        TRY(ppr_labels_find(labels, cell, &code[row]));
        if (code[row] == PPR_NONE && !ppr_is_missing(cell)) {
            return BAD_CELL(column, row, "'%.60s' is not %s: those are %s", cell, what,
                            ppr_names_list(&labels->names).text);
        }
    }
    *codes = code;
    return ppr_progress(labels->pool->ctx, "converting columns", 0, 0);
}

ppr_status ppr_need_codes(const ppr_column *column, const uint32_t *codes) {
    for (uint32_t row = 0; row < column->sheet->rows; row++) {
        if (codes[row] == PPR_NONE) {
            return BAD_CELL(column, row, "the value is missing");
        }
    }
    return PPR_OK;
}

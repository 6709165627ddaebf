/* A column as labels. Spellings that differ in letter case, in spaces or as 1 and 1.0 are one
 * label, written as most of its rows write it. */
#pragma once

#include "io/sheet.h"

typedef enum ppr_label_kind {
    PPR_NAMES,       /* Only an empty cell is missing. In the order first seen. */
    PPR_EXACT_NAMES, /* The same, but every spelling is a label of its own. */
    PPR_VALUES,      /* NA is missing too, and true is 1. In the order of their bytes. */
    PPR_CODES        /* The same, but "2" comes before "10". */
} ppr_label_kind;

/* Labels can be gathered from several columns. Set `pool` and `kind`, and zero the rest. */
typedef struct ppr_labels {
    ppr_pool *pool;
    ppr_label_kind kind;
    ppr_names names; /* The labels, once finished. */
    ppr_names spellings;
    struct ppr_spelling *uses; /* For each spelling. */
    ppr_names keys;            /* What the spellings of a label have in common. */
    uint32_t *key_label;       /* PPR_NONE where exact labels share the key. */
    char *key;                 /* Room to make one. */
} ppr_labels;

/* Adds a column's spellings. *codes has one for each row, to go to ppr_labels_recode(). */
[[nodiscard]] ppr_status ppr_labels_gather(ppr_labels *labels, const ppr_column *column,
                                           uint32_t **codes);
[[nodiscard]] ppr_status ppr_labels_finish(ppr_labels *labels);

/* Turns gathered codes into labels, or PPR_NONE for missing. */
void ppr_labels_recode(const ppr_labels *labels, uint32_t *codes, uint32_t rows);

/* All three, for one column. */
[[nodiscard]] ppr_status ppr_labels_read(ppr_labels *labels, const ppr_column *column,
                                         uint32_t **codes);

/* Makes finished labels of names that were declared elsewhere, keeping their order. */
[[nodiscard]] ppr_status ppr_labels_declare(ppr_labels *labels, const ppr_names *names);

/* Among exact names: whether another differs from this one only in its spelling. */
bool ppr_labels_has_twin(const ppr_labels *labels, uint32_t label);

/* Sets *label to the one that `text` spells, or to PPR_NONE. */
[[nodiscard]] ppr_status ppr_labels_find(ppr_labels *labels, const char *text, uint32_t *label);

/* Finds each cell among finished labels. One that is none of them is PPR_NONE if it says that it is
 * missing, and is otherwise refused as not being `what`, such as "a state". */
[[nodiscard]] ppr_status ppr_labels_match(ppr_labels *labels, const ppr_column *column,
                                          const char *what, uint32_t **codes);

/* Fails if a row's code is PPR_NONE. */
[[nodiscard]] ppr_status ppr_need_codes(const ppr_column *column, const uint32_t *codes);

/* A ppr_before for indices into the ppr_names at `names`: shorter numbers first, then by bytes. */
bool ppr_code_before(const void *a, const void *b, const void *names);

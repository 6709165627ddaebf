/* The people in a table, and their features. */
#pragma once

#include "io/columns.h"

typedef struct ppr_people {
    ppr_pool pool;
    ppr_sheet sheet;       /* Their own file, if they have one. */
    const ppr_sheet *home; /* The sheet that has their features. */
    uint32_t first;        /* The features are these columns of it. */
    uint32_t count;
    ppr_column *id;
    ppr_labels ids;
    ppr_variables *variables;
    double *features; /* A row for each id. */
} ppr_people;

static inline ppr_people ppr_people_start(ppr_context *ctx) {
    return (ppr_people){.pool.ctx = ctx, .sheet.pool.ctx = ctx};
}

void ppr_people_clear(ppr_people *people);

/* Reads their own file, whose path is set, in which other columns may already be asked for. */
[[nodiscard]] ppr_status ppr_people_read(ppr_people *people, const ppr_csv_options *options);

/* Reads `main`, in which other columns are already asked for, and the people in it or in their own
 * file. *person gets each row's index in `ids`. */
[[nodiscard]] ppr_status ppr_people_join(ppr_people *people, const ppr_csv_options *options,
                                         ppr_sheet *main, uint32_t **person);

/* Adds one person to a task set. */
[[nodiscard]] ppr_status ppr_people_add(const ppr_people *people, uint32_t person, ppr_tasks *tasks,
                                        uint32_t *task);

/* Rows sorted by a code: those of code c run from first[c] to first[c + 1], in the file's order.
 * Rows with PPR_NONE, or all if `codes` is null, come last, as code `count`. */
typedef struct ppr_groups {
    uint32_t *first;
    uint32_t *rows;
} ppr_groups;

[[nodiscard]] ppr_status ppr_group_rows(ppr_pool *pool, const uint32_t *codes, uint32_t rows,
                                        uint32_t count, ppr_groups *groups);

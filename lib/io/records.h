/* A file's records, one at a time, through libcsv. Nothing else depends on PPR_CSV. */
#pragma once

#include "base/pool.h"

/* Fields are trimmed, valid UTF-8, and lie end to end in `text`, each with its terminator. */
typedef struct ppr_record {
    char *text;
    uint32_t *starts; /* For each field, and one more for the end. */
    uint32_t fields;
    uint32_t line; /* On which it starts. */
} ppr_record;

typedef struct ppr_records ppr_records;

/* On failure too, *records is for ppr_records_close(). */
[[nodiscard]] ppr_status ppr_records_open(ppr_pool *pool, const char *path, ppr_records **records);
void ppr_records_close(ppr_records *records);

/* Goes back to a line in the file's first block, to read on with this separator. A `peek` never
 * leaves that block, so another restart may follow it. False if the block has no such line. */
bool ppr_records_restart(ppr_records *records, uint32_t line, char separator, bool peek);

/* Reads the next record that is not empty. At the end, it has no fields. */
[[nodiscard]] ppr_status ppr_records_next(ppr_records *records, ppr_record *record);

static inline const char *ppr_record_field(const ppr_record *record, uint32_t field) {
    return record->text + record->starts[field];
}

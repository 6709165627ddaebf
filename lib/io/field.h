/* Keeping a name as text in a CSV field. */
#pragma once

#include "base/text.h"

/* Writes one field, quoted if need be. Text that a spreadsheet would run as a formula gets an
 * apostrophe before it. */
void ppr_csv_write_text(ppr_text *text, const char *field);

/* True if the field starts with an apostrophe that ppr_csv_write_text() would have added. */
bool ppr_csv_is_guarded(const char *field);

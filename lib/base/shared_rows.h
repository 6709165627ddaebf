/* Work space for sparse rows, which the mutable handles of one context share. They belong to one
 * thread, so a handle has it to itself within a call, and may keep nothing in it between calls. */
#pragma once

#include "base/handle.h"

typedef struct ppr_shared_rows {
    ppr_handle handle;
    uint32_t *next;
    double *chance;
} ppr_shared_rows;

/* Makes room for `count` rows, first taking a hold on the context's space if *rows is null. It
 * never shrinks while anyone holds it. Let go with ppr_release(). */
[[nodiscard]] ppr_status ppr_shared_rows_reserve(ppr_context *ctx, size_t count,
                                                 ppr_shared_rows **rows);

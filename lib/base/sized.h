/* Public structs start with their size, so that they can grow. These are the only functions that
 * cross between the caller's version of one and ours. `ours` always has its size set. */
#pragma once

#include "base/error.h"

/* Fills `size` bytes at `theirs` with the defaults in `ours`, and zeros beyond them. */
void ppr_sized_init(void *theirs, size_t size, const void *ours);

/* Overlays `ours`, which holds the defaults, with as much as the caller has. Null leaves it. */
[[nodiscard]] ppr_status ppr_sized_read(ppr_context *ctx, const char *type, const void *theirs,
                                        void *ours);

/* Fails unless `theirs` is a struct that was initialised. */
[[nodiscard]] ppr_status ppr_sized_check(ppr_context *ctx, const char *type, const void *theirs);

/* Copies out as much of `ours` as both sides know. It fails only as ppr_sized_check() does. */
ppr_status ppr_sized_write(ppr_context *ctx, const char *type, void *theirs, const void *ours);

/* What every handle starts with: a count of its owners, and a pool for all that it owns. */
#pragma once

#include "base/pool.h"

#include <stdatomic.h>

typedef struct ppr_handle {
    ppr_pool pool; /* Its context is kept alive. */
    atomic_size_t references;
    void (*finish)(void *self); /* Lets go of other handles. May be null. */
} ppr_handle;

/* Makes a zeroed struct whose first member is a ppr_handle, and stores its address at `address`. */
[[nodiscard]] ppr_status ppr_handle_new(ppr_context *ctx, size_t size, void (*finish)(void *),
                                        void *address);
#define NEW_HANDLE(ctx, pointer, finish)                                                           \
    ppr_handle_new(ctx, sizeof *(pointer), finish, (void *)&(pointer))

/* Adds an owner, and returns its argument. Null is fine. */
void *ppr_retain(const void *handle);

/* Takes an owner away; the last one frees the handle. Null is fine. */
void ppr_release(const void *handle);

/* Ends a constructor: stores the handle at `address` if `status` is success, and else frees it. */
ppr_status ppr_hand_over(ppr_status status, void *handle, void *address);
#define HAND_OVER(status, handle, out) ppr_hand_over(status, handle, (void *)(out))

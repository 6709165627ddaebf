#include "base/handle.h"

#include "base/context.h"

#include <string.h>

ppr_status ppr_handle_new(ppr_context *ctx, size_t size, void (*finish)(void *), void *address) {
    ppr_pool pool = {.ctx = ctx};
    ppr_handle *handle = ppr_pool_take(&pool, 1, size);
    TRY(ppr_pool_check(&pool));
    ppr_context_retain(ctx);
    handle->pool = pool;
    handle->finish = finish;
    atomic_init(&handle->references, 1);
    return ppr_hand_over(PPR_OK, handle, address);
}

void *ppr_retain(const void *handle) {
    ppr_handle *self = (ppr_handle *)handle;
    if (self != nullptr) {
        atomic_fetch_add_explicit(&self->references, 1, memory_order_relaxed);
    }
    return self;
}

void ppr_release(const void *handle) {
    ppr_handle *self = (ppr_handle *)handle;
    if (self == nullptr || atomic_fetch_sub(&self->references, 1) != 1) {
        return;
    }
    if (self->finish != nullptr) {
        self->finish(self);
    }
    ppr_context *ctx = self->pool.ctx;
    ppr_pool_clear(&self->pool);
    ppr_context_free(ctx);
}

ppr_status ppr_hand_over(ppr_status status, void *handle, void *address) {
    if (status == PPR_OK) {
        memcpy(address, (const void *)&handle, sizeof handle);
    } else {
        ppr_release(handle);
    }
    return status;
}

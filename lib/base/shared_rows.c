#include "base/shared_rows.h"

#include "base/context.h"

static void finish(void *self) {
    ((ppr_shared_rows *)self)->handle.pool.ctx->rows = nullptr;
}

ppr_status ppr_shared_rows_reserve(ppr_context *ctx, size_t count, ppr_shared_rows **rows) {
    if (ctx->rows == nullptr) {
        TRY(NEW_HANDLE(ctx, ctx->rows, finish));
        *rows = ctx->rows;
    } else if (*rows == nullptr) {
        *rows = ppr_retain(ctx->rows);
    }
    TRY(GROW(&ctx->rows->handle.pool, ctx->rows->next, count));
    return GROW(&ctx->rows->handle.pool, ctx->rows->chance, count);
}

#include "base/context.h"

#include "base/sized.h"

#include <time.h>

static const ppr_context_options defaults = {
    .size = sizeof defaults,
    .memory_ceiling = UINT64_MAX,
    .threads = 1,
};

void ppr_context_options_init(ppr_context_options *options, size_t size) {
    ppr_sized_init(options, size, &defaults);
}

ppr_status ppr_context_new(const ppr_context_options *options, ppr_context **context) {
    REQUIRE(nullptr, context);
    ppr_context first = {.root = &first, .options = defaults};
    ppr_context_options *chosen = &first.options;
    TRY(ppr_sized_read(nullptr, "ppr_context_options", options, chosen));
    if (chosen->threads == 0 || chosen->threads > PPR_MAX_THREADS ||
        (chosen->deallocate != nullptr && chosen->allocate == nullptr)) {
        return PPR_ERROR_INVALID;
    }
    if (!PPR_THREADS || (chosen->allocate != nullptr && !chosen->thread_safe)) {
        chosen->threads = 1;
    }
    void *memory = nullptr;
    TRY(ppr_context_allocate(&first, 1, sizeof first, &memory));
    ppr_context *ctx = memory;
    ctx->root = ctx;
    ctx->options = *chosen;
    ctx->pool.ctx = ctx;
    atomic_init(&ctx->references, 1);
    atomic_init(&ctx->bytes, atomic_load(&first.bytes));
    *context = ctx;
    return PPR_OK;
}

ppr_status ppr_context_new_worker(ppr_context *ctx, ppr_context **worker) {
    void *memory = nullptr;
    TRY(ppr_context_allocate(ctx, 1, sizeof *ctx, &memory));
    ppr_context *made = memory;
    made->root = ppr_context_retain(ctx->root);
    made->options = defaults;
    made->pool.ctx = made;
    atomic_init(&made->references, 1);
    *worker = made;
    return PPR_OK;
}

ppr_context *ppr_context_retain(ppr_context *ctx) {
    atomic_fetch_add_explicit(&ctx->references, 1, memory_order_relaxed);
    return ctx;
}

void ppr_context_free(ppr_context *context) {
    if (context == nullptr || atomic_fetch_sub(&context->references, 1) != 1) {
        return;
    }
    if (context->release_methods != nullptr) {
        context->release_methods(context);
    }
    ppr_pool_clear(&context->pool);
    ppr_context *root = context->root != context ? context->root : nullptr;
    const ppr_context_options options = context->options;
    ppr_context_deallocate(context, context);
    ppr_context_free(root);
    if (options.release != nullptr) {
        options.release(options.user);
    }
}

ppr_status ppr_progress(ppr_context *ctx, const char *stage, uint64_t done, uint64_t total) {
    if (ctx->options.progress == nullptr) {
        return PPR_OK;
    }
    ppr_clear_error(ctx);
    TRY_AT(ctx, ctx->options.progress(ctx->options.user, stage, done, total), "%s", stage);
    return PPR_OK;
}

double ppr_now(void) {
    struct timespec now = {};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *ppr_version(void) {
    return PPR_VERSION;
}

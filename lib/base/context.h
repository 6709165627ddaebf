/* The context's insides. */
#pragma once

#include "base/pool.h"

#include <stdatomic.h>

struct ppr_context {
    ppr_context *root; /* Holds the allocator and its accounts: itself, unless this is a worker. */
    ppr_context_options options;
    atomic_size_t references;
    atomic_size_t bytes;
    ppr_pool pool;
    /* Users' methods. They are defined further down the layers, which also set the clean-up. */
    struct ppr_added_method *methods;
    void (*release_methods)(ppr_context *);
    struct ppr_shared_rows *rows; /* Not owned: null unless some handle holds it. */
    char message[1024];
};

ppr_context *ppr_context_retain(ppr_context *ctx);

/* A context for one thread of a parallel loop: the same memory, and a message of its own. */
ppr_status ppr_context_new_worker(ppr_context *ctx, ppr_context **worker);

/* Reports progress, and returns the status that cancels the call, if any. */
ppr_status ppr_progress(ppr_context *ctx, const char *stage, uint64_t done, uint64_t total);

/* Call before a user's callback, so that an old message is not taken for its own. */
static inline void ppr_clear_error(ppr_context *ctx) {
    ctx->message[0] = '\0';
}

/* Seconds on a clock that never goes back. */
double ppr_now(void);

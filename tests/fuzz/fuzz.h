/* What the libFuzzer targets share. Each defines try_input(). */
#pragma once

#include <ppr/ppr.h>

#include <stdlib.h>
#include <string.h>

/* `text` is the input, terminated, and may be changed. */
static void try_input(ppr_context *context, char *text, size_t length);

/* A failure must say something. */
static inline bool succeeded(ppr_context *context, ppr_status status) {
    if (status != PPR_OK && ppr_context_error(context)[0] == '\0') {
        abort();
    }
    return status == PPR_OK;
}

/* Cancels work that is long by right, such as solving at a discount near 1. */
static ppr_status limit_work(void *calls, const char *, uint64_t, uint64_t) {
    return ++*(int *)calls < 300 ? PPR_OK : PPR_ERROR_CANCELLED;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int calls = 0;
    ppr_context_options options;
    ppr_context_options_init(&options, sizeof options);
    options.memory_ceiling = 32U << 20U;
    options.progress = limit_work;
    options.user = &calls;
    ppr_context *context = nullptr;
    char *text = calloc(size + 1, 1);
    if (text == nullptr || ppr_context_new(&options, &context) != PPR_OK) {
        abort();
    }
    const uint64_t before = ppr_context_memory(context);
    try_input(context, size > 0 ? memcpy(text, data, size) : text, size);
    if (ppr_context_memory(context) != before) {
        abort();
    }
    ppr_context_free(context);
    free(text);
    return 0;
}

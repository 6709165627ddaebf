/* Writes text into a buffer of fixed size, counting what does not fit. It never allocates or
 * fails, so a writer is plain appends and one ppr_text_finish(). */
#pragma once

#include <ppr/context.h>

typedef struct ppr_text {
    char *buffer; /* May be null, to measure. */
    size_t capacity;
    size_t length; /* Of the whole text, which may be more than fits. */
} ppr_text;

ppr_text ppr_text_start(char *buffer, size_t capacity);
void ppr_text_bytes(ppr_text *text, const char *bytes, size_t length);
void ppr_text_add(ppr_text *text, const char *string);
PPR_PRINTF(2, 3) void ppr_text_format(ppr_text *text, const char *format, ...);

/* Applies the rule for results of varying length; *needed counts the terminator. */
ppr_status ppr_text_finish(ppr_context *ctx, const ppr_text *text, size_t *needed);

/* Reading the saved format, whose checksum is right but whose contents may be anything.
 *
 * The first failure is remembered, and every later get gives 0, an empty text or null. So several
 * gets can be followed by one TRY(in->status), which must come before their results are used. */
#pragma once

#include "base/encoding/format.h"
#include "base/variables.h"

typedef struct ppr_decoder {
    ppr_context *ctx;
    const uint8_t *at;
    const uint8_t *end;
    uint64_t checksum;
    uint64_t allowance; /* How many more items of arrays the data may claim. */
    ppr_pool scratch;   /* Cleared when loading ends. */
    const void **held;  /* Handles that are let go of then. */
    size_t held_count;
    ppr_status status;
} ppr_decoder;

/* Reads one handle, which the decoder holds. `given` is what the caller passed for it. */
typedef ppr_status ppr_get(ppr_decoder *in, const void *given, const void **handle);

/* Takes over the caller's ownership of a handle, even on failure. */
[[nodiscard]] ppr_status ppr_decoder_hold(ppr_decoder *in, const void *handle);

/* Unless `holds`, fails the decoder, saying that `what` is wrong. Returns its status. */
ppr_status ppr_expect(ppr_decoder *in, bool holds, const char *what);

/* A number that is at most `most`. `what` names it in the message. */
uint64_t ppr_get_number(ppr_decoder *in, uint64_t most, const char *what);
uint32_t ppr_get_below(ppr_decoder *in, uint32_t bound, const char *what);
bool ppr_get_flag(ppr_decoder *in);

/* How many things follow, of which each takes at least `bytes`. */
uint32_t ppr_get_count(ppr_decoder *in, size_t bytes, const char *what);

/* PPR_NONE, or an index below `bound`. */
uint32_t ppr_get_index(ppr_decoder *in, uint32_t bound, const char *what);

uint64_t ppr_get_word(ppr_decoder *in);
double ppr_get_real(ppr_decoder *in);
double ppr_get_within(ppr_decoder *in, double least, double most, const char *what);

/* It points into the data. */
const char *ppr_get_text(ppr_decoder *in);

/* Counts an array against the allowance, before memory is taken for it. */
[[nodiscard]] ppr_status ppr_decoder_claim(ppr_decoder *in, uint64_t count);

/* Reads an array into zeroed memory. */
void ppr_get_into(ppr_decoder *in, ppr_item type, void *items, size_t count);

/* Claims an array, and reads it into memory from `pool`. */
void *ppr_get_array(ppr_decoder *in, ppr_pool *pool, ppr_item type, uint64_t count);
void *ppr_get_optional(ppr_decoder *in, ppr_pool *pool, ppr_item type, uint64_t count);

/* A list of texts in scratch memory, or null if it is empty. */
const char **ppr_get_names(ppr_decoder *in, uint32_t *count);

[[nodiscard]] ppr_status ppr_get_variables(ppr_decoder *in, const ppr_variables **variables);

/* Fails unless these first bytes of some data could start a saved file. */
[[nodiscard]] ppr_status ppr_check_signature(ppr_context *ctx, const void *bytes, size_t length);

/* Both check the frame, read the handle, and store it at `address`. */
[[nodiscard]] ppr_status ppr_decode_bytes(ppr_context *ctx, ppr_saved_kind kind, ppr_get *get,
                                          const void *given, const void *bytes, size_t length,
                                          void *address);
[[nodiscard]] ppr_status ppr_decode_file(ppr_context *ctx, ppr_saved_kind kind, ppr_get *get,
                                         const void *given, const char *path, void *address);

/* Writing the saved format. The first failure is remembered, so a handle is written as a plain
 * series of puts. */
#pragma once

#include "base/encoding/format.h"
#include "base/variables.h"

/* Takes the next bytes of the output. */
typedef ppr_status ppr_sink(void *target, const void *bytes, size_t length);

typedef struct ppr_encoder {
    ppr_context *ctx;
    ppr_sink *sink; /* May be null, to measure or to hash. */
    void *target;
    uint8_t *block; /* Bytes wait here for the checksum and the sink. */
    size_t block_size;
    size_t used;
    uint64_t length;
    ppr_checksum checksum;
    ppr_status status;
} ppr_encoder;

/* Writes one handle. */
typedef ppr_status ppr_put(ppr_encoder *out, const void *handle);

void ppr_put_number(ppr_encoder *out, uint64_t number);
void ppr_put_index(ppr_encoder *out, uint32_t index); /* It may be PPR_NONE. */
void ppr_put_word(ppr_encoder *out, uint64_t word);
void ppr_put_real(ppr_encoder *out, double real);
void ppr_put_text(ppr_encoder *out, const char *text);

/* Writes the items, and not their count. */
void ppr_put_array(ppr_encoder *out, ppr_item type, const void *items, size_t count);

/* Writes whether there are items, and then any that there are. */
void ppr_put_optional(ppr_encoder *out, ppr_item type, const void *items, size_t count);

/* As ppr_put_array(), with runs of any length: for a size that the reader knows from elsewhere. */
void ppr_put_sparse(ppr_encoder *out, const double *items, size_t count);

void ppr_put_names(ppr_encoder *out, const ppr_names *names);

/* Null is written as an empty list. */
void ppr_put_variables(ppr_encoder *out, const ppr_variables *variables);

/* Writes a whole file to an encoder whose context, sink and block are set. */
[[nodiscard]] ppr_status ppr_encode(ppr_encoder *out, ppr_saved_kind kind, ppr_put *put,
                                    const void *handle);

[[nodiscard]] ppr_status ppr_encode_bytes(ppr_context *ctx, ppr_saved_kind kind, ppr_put *put,
                                          const void *handle, void *buffer, size_t capacity,
                                          size_t *needed);

[[nodiscard]] ppr_status ppr_encode_file(ppr_context *ctx, ppr_saved_kind kind, ppr_put *put,
                                         const void *handle, const char *path);

/* The checksum that the handle's file would end with. */
[[nodiscard]] ppr_status ppr_encode_hash(ppr_context *ctx, ppr_saved_kind kind, ppr_put *put,
                                         const void *handle, uint64_t *hash);

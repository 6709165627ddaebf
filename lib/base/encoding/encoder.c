#include "base/encoding/encoder.h"

#include "base/context.h"

#include <string.h>

/* The most that one number takes. */
constexpr size_t WIDEST = 10;

/* A block that any stack has room for. */
constexpr size_t SMALL_BLOCK = 512;

static void send(ppr_encoder *out) {
    constexpr uint64_t BETWEEN_REPORTS = 1U << 24U;
    if (out->status == PPR_OK && out->sink != nullptr) {
        out->status = out->sink(out->target, out->block, out->used);
    }
    out->length += out->used;
    if (out->status == PPR_OK && out->length > out->used &&
        out->length % BETWEEN_REPORTS < out->used) {
        out->status = ppr_progress(out->ctx, "saving", out->length, 0);
    }
    out->used = 0;
}

static void flush(ppr_encoder *out) {
    ppr_checksum_add(&out->checksum, out->block, out->used);
    send(out);
}

static uint8_t *room(ppr_encoder *out) {
    if (out->block_size - out->used < WIDEST) {
        flush(out);
    }
    return out->block + out->used;
}

static void put_bytes(ppr_encoder *out, const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        *room(out) = ((const uint8_t *)bytes)[i];
        out->used++;
    }
}

void ppr_put_number(ppr_encoder *out, uint64_t number) {
    uint8_t *at = room(out);
    for (; number >= 0x80; number >>= 7U) {
        *at++ = (uint8_t)(number | 0x80U);
    }
    *at++ = (uint8_t)number;
    out->used = (size_t)(at - out->block);
}

void ppr_put_index(ppr_encoder *out, uint32_t index) {
    ppr_put_number(out, (uint32_t)(index + 1));
}

void ppr_put_word(ppr_encoder *out, uint64_t word) {
    uint8_t *at = room(out);
#pragma GCC unroll 8
    for (unsigned i = 0; i < sizeof word; i++) {
        at[i] = (uint8_t)(word >> (8 * i));
    }
    out->used += sizeof word;
}

void ppr_put_real(ppr_encoder *out, double real) {
    uint64_t word = 0;
    memcpy(&word, &real, sizeof word);
    ppr_put_word(out, word);
}

void ppr_put_text(ppr_encoder *out, const char *text) {
    put_bytes(out, text, strlen(text) + 1);
}

static uint64_t item_at(ppr_item type, const void *items, size_t i) {
    if (type == PPR_ITEM_FLAG) {
        return ((const uint8_t *)items)[i];
    }
    if (type == PPR_ITEM_INDEX) {
        return (uint32_t)(((const uint32_t *)items)[i] + 1);
    }
    uint64_t word = 0;
    memcpy(&word, (const double *)items + i, sizeof word);
    return word;
}

/* Where the items from `i` on stop being `value`. */
static size_t end_of(ppr_item type, const void *items, size_t i, size_t stop, uint64_t value) {
    while (i < stop && item_at(type, items, i) == value) {
        i++;
    }
    return i;
}

static void put_runs(ppr_encoder *out, ppr_item type, const void *items, size_t count,
                     size_t longest) {
    /* A shorter run than this is no smaller than its items. */
    const size_t worthwhile = type == PPR_ITEM_REAL ? 1 : 4;
    size_t waiting = 0; /* The first item that is not yet written. */
    uint64_t previous = 0;
    for (size_t i = 0; i <= count && out->status == PPR_OK;) {
        const uint64_t value = i < count ? item_at(type, items, i) : 0;
        const size_t stop = count - i < longest ? count : i + longest;
        const size_t end =
            value == 0 || value == previous ? end_of(type, items, i, stop, value) : i;
        previous = value;
        if (end - i < worthwhile && i < count) {
            i++;
            continue;
        }
        if (waiting < i) {
            ppr_put_number(out, 4 * (uint64_t)(i - waiting) + PPR_RUN_ITEMS);
        }
        for (; waiting < i; waiting++) {
            (type == PPR_ITEM_REAL ? ppr_put_word : ppr_put_number)(out,
                                                                    item_at(type, items, waiting));
        }
        if (i == count) {
            return;
        }
        ppr_put_number(out,
                       4 * (uint64_t)(end - i) + (value == 0 ? PPR_RUN_ZEROS : PPR_RUN_REPEATS));
        waiting = i = end;
    }
}

void ppr_put_array(ppr_encoder *out, ppr_item type, const void *items, size_t count) {
    /* A run this long takes two bytes. */
    put_runs(out, type, items, count, 2 * PPR_ITEMS_PER_BYTE);
}

void ppr_put_optional(ppr_encoder *out, ppr_item type, const void *items, size_t count) {
    ppr_put_number(out, items != nullptr);
    ppr_put_array(out, type, items, items != nullptr ? count : 0);
}

void ppr_put_sparse(ppr_encoder *out, const double *items, size_t count) {
    put_runs(out, PPR_ITEM_REAL, items, count, SIZE_MAX);
}

ppr_status ppr_encode(ppr_encoder *out, ppr_saved_kind kind, ppr_put *put, const void *handle) {
    out->checksum = ppr_checksum_start();
    put_bytes(out, PPR_SIGNATURE, sizeof PPR_SIGNATURE);
    ppr_put_number(out, PPR_FORMAT);
    ppr_put_number(out, kind);
    TRY(put(out, handle));
    flush(out);
    ppr_put_word(out, ppr_checksum_value(&out->checksum));
    send(out);
    return out->status;
}

typedef struct space {
    uint8_t *at;
    size_t left;
} space;

static ppr_status fill(void *target, const void *bytes, size_t length) {
    space *buffer = target;
    const size_t fits = length < buffer->left ? length : buffer->left;
    memcpy(buffer->at, bytes, fits);
    *buffer = (space){buffer->at + fits, buffer->left - fits};
    return PPR_OK;
}

ppr_status ppr_encode_bytes(ppr_context *ctx, ppr_saved_kind kind, ppr_put *put, const void *handle,
                            void *buffer, size_t capacity, size_t *needed) {
    REQUIRE(ctx, ctx);
    if (buffer == nullptr && capacity > 0) {
        return INVALID(ctx, "the buffer is NULL, but its capacity is %zu", capacity);
    }
    uint8_t block[SMALL_BLOCK];
    ppr_encoder out = {.ctx = ctx,
                       .sink = capacity > 0 ? fill : nullptr,
                       .target = &(space){buffer, capacity},
                       .block = block,
                       .block_size = sizeof block};
    TRY(ppr_encode(&out, kind, put, handle));
    TRY(ppr_check_limit(ctx, "bytes", out.length, SIZE_MAX));
    return ppr_check_room(ctx, (size_t)out.length, capacity, needed);
}

ppr_status ppr_encode_hash(ppr_context *ctx, ppr_saved_kind kind, ppr_put *put, const void *handle,
                           uint64_t *hash) {
    uint8_t block[SMALL_BLOCK];
    ppr_encoder out = {.ctx = ctx, .block = block, .block_size = sizeof block};
    TRY(ppr_encode(&out, kind, put, handle));
    *hash = ppr_checksum_value(&out.checksum);
    return PPR_OK;
}

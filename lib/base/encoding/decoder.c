#include "base/encoding/decoder.h"

#include <inttypes.h>
#include <string.h>

static size_t left(const ppr_decoder *in) {
    return (size_t)(in->end - in->at);
}

ppr_status ppr_expect(ppr_decoder *in, bool holds, const char *what) {
    if (!holds && in->status == PPR_OK) {
        in->status = FAIL(in->ctx, PPR_ERROR_FORMAT, "the saved data is wrong in %s", what);
        in->at = in->end;
    }
    return in->status;
}

ppr_status ppr_decoder_hold(ppr_decoder *in, const void *handle) {
    const ppr_status status = GROW(&in->scratch, in->held, in->held_count + 1);
    if (status != PPR_OK) {
        ppr_release(handle);
        return status;
    }
    in->held[in->held_count++] = handle;
    return PPR_OK;
}

uint64_t ppr_get_number(ppr_decoder *in, uint64_t most, const char *what) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        const uint64_t byte = *in->at++;
        number |= (byte & 0x7FU) << shift;
        if (byte < 0x80) {
            return ppr_expect(in, number <= most, what) == PPR_OK ? number : 0;
        }
    }
    ppr_expect(in, false, what);
    return 0;
}

uint32_t ppr_get_below(ppr_decoder *in, uint32_t bound, const char *what) {
    ppr_expect(in, bound > 0, what);
    return (uint32_t)ppr_get_number(in, bound - 1, what);
}

bool ppr_get_flag(ppr_decoder *in) {
    return ppr_get_number(in, 1, "a flag") != 0;
}

uint32_t ppr_get_count(ppr_decoder *in, size_t bytes, const char *what) {
    const size_t room = left(in) / bytes;
    return (uint32_t)ppr_get_number(in, room < PPR_MAX_ROWS ? room : PPR_MAX_ROWS, what);
}

uint32_t ppr_get_index(ppr_decoder *in, uint32_t bound, const char *what) {
    return (uint32_t)ppr_get_number(in, bound, what) - 1;
}

uint64_t ppr_get_word(ppr_decoder *in) {
    uint64_t word = 0;
    if (ppr_expect(in, left(in) >= sizeof word, "its length") == PPR_OK) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < sizeof word; i++) {
            word |= (uint64_t)in->at[i] << (8 * i);
        }
        in->at += sizeof word;
    }
    return word;
}

double ppr_get_real(ppr_decoder *in) {
    const uint64_t word = ppr_get_word(in);
    double real = 0;
    memcpy(&real, &word, sizeof real);
    return real;
}

double ppr_get_within(ppr_decoder *in, double least, double most, const char *what) {
    const double real = ppr_get_real(in);
    return ppr_expect(in, real >= least && real <= most, what) == PPR_OK ? real : 0;
}

const char *ppr_get_text(ppr_decoder *in) {
    const char *text = (const char *)in->at;
    const size_t length = strnlen(text, left(in));
    if (ppr_expect(in, length < left(in), "a name") != PPR_OK) {
        return "";
    }
    in->at += length + 1;
    return text;
}

ppr_status ppr_decoder_claim(ppr_decoder *in, uint64_t count) {
    TRY(ppr_expect(in, count <= in->allowance && count <= SIZE_MAX,
                   "an array's length, which is more than it could hold"));
    in->allowance -= count;
    return PPR_OK;
}

static void set_item(ppr_item type, void *items, size_t i, uint64_t value) {
    if (type == PPR_ITEM_FLAG) {
        ((uint8_t *)items)[i] = (uint8_t)value;
    } else if (type == PPR_ITEM_INDEX) {
        ((uint32_t *)items)[i] = (uint32_t)value - 1;
    } else {
        memcpy((double *)items + i, &value, sizeof value);
    }
}

void ppr_get_into(ppr_decoder *in, ppr_item type, void *items, size_t count) {
    const uint64_t most = type == PPR_ITEM_FLAG ? 1 : UINT32_MAX;
    uint64_t value = 0;
    for (size_t i = 0; i < count;) {
        const uint64_t run = ppr_get_number(in, UINT64_MAX, "an array");
        const uint64_t kind = run % 4;
        const uint64_t length = run / 4;
        const bool fits = length <= count - i && (kind != PPR_RUN_ITEMS || length <= left(in));
        if (ppr_expect(in, length > 0 && fits && kind <= PPR_RUN_REPEATS, "an array") != PPR_OK) {
            return;
        }
        const size_t end = i + (size_t)length;
        if (kind == PPR_RUN_ZEROS) {
            value = 0;
            /* Memory that is never touched keeps a large, sparse table cheap. */
            i = type == PPR_ITEM_INDEX ? i : end;
        }
        for (; i < end; i++) {
            if (kind == PPR_RUN_ITEMS) {
                value =
                    type == PPR_ITEM_REAL ? ppr_get_word(in) : ppr_get_number(in, most, "an array");
            }
            set_item(type, items, i, value);
        }
    }
}

static void *take(ppr_decoder *in, ppr_pool *pool, size_t count, size_t size) {
    if (in->status != PPR_OK) {
        return nullptr;
    }
    void *memory = ppr_pool_take(pool, count, size);
    in->status = ppr_pool_check(pool);
    in->at = memory != nullptr ? in->at : in->end;
    return memory;
}

void *ppr_get_array(ppr_decoder *in, ppr_pool *pool, ppr_item type, uint64_t count) {
    void *items =
        ppr_decoder_claim(in, count) == PPR_OK ? take(in, pool, (size_t)count, type) : nullptr;
    if (items != nullptr) {
        ppr_get_into(in, type, items, (size_t)count);
    }
    return items;
}

void *ppr_get_optional(ppr_decoder *in, ppr_pool *pool, ppr_item type, uint64_t count) {
    return ppr_get_flag(in) ? ppr_get_array(in, pool, type, count) : nullptr;
}

const char **ppr_get_names(ppr_decoder *in, uint32_t *count) {
    *count = ppr_get_count(in, 2, "a number of names");
    const char **names = *count > 0 ? take(in, &in->scratch, *count, sizeof *names) : nullptr;
    for (uint32_t i = 0; names != nullptr && i < *count; i++) {
        names[i] = ppr_get_text(in);
    }
    return names;
}

ppr_status ppr_check_signature(ppr_context *ctx, const void *bytes, size_t length) {
    if (length == 0) {
        return FAIL(ctx, PPR_ERROR_FORMAT, "it is empty");
    }
    length = length < sizeof PPR_SIGNATURE ? length : sizeof PPR_SIGNATURE;
    return memcmp(bytes, PPR_SIGNATURE, length) == 0
               ? PPR_OK
               : FAIL(ctx, PPR_ERROR_FORMAT, "it is not in the format that libppr saves");
}

static const char *kind_name(uint64_t kind) {
    static const char names[][20] = {
        "an unknown thing",
        [PPR_SAVED_LIBRARY] = "a library",
        [PPR_SAVED_LEARNER] = "a learner",
        [PPR_SAVED_TASKS] = "a task set",
        [PPR_SAVED_PARTITIONS] = "a partition set",
        [PPR_SAVED_TREE] = "a tree",
        [PPR_SAVED_EXPERIMENT] = "an experiment",
    };
    return names[kind < sizeof names / sizeof *names ? kind : 0];
}

/* Leaves the decoder with the body alone. */
static ppr_status open_frame(ppr_decoder *in, ppr_saved_kind kind, const uint8_t *bytes,
                             size_t length) {
    TRY(ppr_check_signature(in->ctx, bytes, length));
    if (length < sizeof PPR_SIGNATURE + 2 + sizeof in->checksum) {
        return FAIL(in->ctx, PPR_ERROR_FORMAT, "it is cut short");
    }
    const size_t checked = length - sizeof in->checksum;
    ppr_checksum checksum = ppr_checksum_start();
    ppr_checksum_add(&checksum, bytes, checked);
    in->at = bytes + checked;
    in->end = bytes + length;
    in->checksum = ppr_get_word(in);
    if (in->checksum != ppr_checksum_value(&checksum)) {
        return FAIL(in->ctx, PPR_ERROR_FORMAT, "it is damaged or cut short: its checksum is wrong");
    }
    in->at = bytes + sizeof PPR_SIGNATURE;
    in->end = bytes + checked;
    in->allowance = (uint64_t)length * PPR_ITEMS_PER_BYTE;
    const uint64_t format = ppr_get_number(in, UINT64_MAX, "its version");
    const uint64_t found = ppr_get_number(in, UINT64_MAX, "its kind");
    TRY(ppr_expect(in, format > 0, "its version"));
    if (format > PPR_FORMAT) {
        return FAIL(in->ctx, PPR_ERROR_UNSUPPORTED,
                    "it is in format %" PRIu64 ", and this version of libppr reads up to format %u",
                    format, PPR_FORMAT);
    }
    return found == kind ? PPR_OK
                         : FAIL(in->ctx, PPR_ERROR_FORMAT, "it holds %s, not %s", kind_name(found),
                                kind_name(kind));
}

ppr_status ppr_decode_bytes(ppr_context *ctx, ppr_saved_kind kind, ppr_get *get, const void *given,
                            const void *bytes, size_t length, void *address) {
    REQUIRE(ctx, ctx);
    if (address == nullptr || (bytes == nullptr && length > 0)) {
        return INVALID(ctx, "cannot load %s: an argument is NULL", kind_name(kind));
    }
    ppr_decoder in = {.ctx = ctx, .scratch = {.ctx = ctx}};
    const void *handle = nullptr;
    ppr_status status = open_frame(&in, kind, bytes, length);
    status = status == PPR_OK ? get(&in, given, &handle) : status;
    status = status == PPR_OK ? ppr_expect(&in, in.at == in.end, "its length") : status;
    if (status == PPR_OK) {
        ppr_hand_over(status, ppr_retain(handle), address);
    } else if (status == PPR_ERROR_INVALID || status == PPR_ERROR_ORDER) {
        /* A constructor has refused, and the fault is the data's, not the caller's. */
        status = PPR_ERROR_FORMAT;
        ppr_prefix_error(ctx, status, "the saved data is wrong");
    }
    for (size_t i = 0; i < in.held_count; i++) {
        ppr_release(in.held[i]);
    }
    ppr_pool_clear(&in.scratch);
    return status;
}

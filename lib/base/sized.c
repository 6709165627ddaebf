#include "base/sized.h"

#include <string.h>

/* No struct will grow this far, so a larger size is memory that was never initialised. */
constexpr size_t LARGEST = 4096;

static size_t size_of(const void *sized) {
    return *(const size_t *)sized;
}

static void copy_fields(void *to, const void *from) {
    const size_t shared = size_of(to) < size_of(from) ? size_of(to) : size_of(from);
    memcpy((size_t *)to + 1, (const size_t *)from + 1, shared - sizeof(size_t));
}

void ppr_sized_init(void *theirs, size_t size, const void *ours) {
    if (theirs != nullptr && size >= sizeof(size_t)) {
        memset(theirs, 0, size);
        *(size_t *)theirs = size;
        copy_fields(theirs, ours);
    }
}

ppr_status ppr_sized_check(ppr_context *ctx, const char *type, const void *theirs) {
    if (theirs == nullptr) {
        return INVALID(ctx, "the %s is NULL", type);
    }
    const size_t size = size_of(theirs);
    /* A size of one word is that of a pointer, passed by mistake for the struct's. */
    if (size <= sizeof(size_t) || size > LARGEST || size % sizeof(uint32_t) != 0) {
        return INVALID(ctx, "the %s has size %zu: call %s_init() on it, with its size", type, size,
                       type);
    }
    return PPR_OK;
}

ppr_status ppr_sized_read(ppr_context *ctx, const char *type, const void *theirs, void *ours) {
    if (theirs == nullptr) {
        return PPR_OK;
    }
    TRY(ppr_sized_check(ctx, type, theirs));
    for (size_t byte = size_of(ours); byte < size_of(theirs); byte++) {
        if (((const unsigned char *)theirs)[byte] != 0) {
            return FAIL(ctx, PPR_ERROR_UNSUPPORTED,
                        "the %s sets a field, at byte %zu, that libppr %s does not know", type,
                        byte, PPR_VERSION);
        }
    }
    copy_fields(ours, theirs);
    return PPR_OK;
}

ppr_status ppr_sized_write(ppr_context *ctx, const char *type, void *theirs, const void *ours) {
    TRY(ppr_sized_check(ctx, type, theirs));
    copy_fields(theirs, ours);
    return PPR_OK;
}

#include "base/error.h"

#include "base/context.h"
#include "base/number.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

/* Formats aside first, since the arguments may point into the old message. */
PPR_PRINTF(2, 0) static void set_message(ppr_context *ctx, const char *format, va_list arguments) {
    char message[sizeof ctx->message];
    ppr_vformat(message, sizeof message, format, arguments);
    memcpy(ctx->message, message, strlen(message) + 1);
}

ppr_status ppr_context_fail(ppr_context *context, ppr_status status, const char *format, ...) {
    if (context != nullptr && format != nullptr) {
        va_list arguments;
        va_start(arguments, format);
        set_message(context, format, arguments);
        va_end(arguments);
    }
    return status;
}

void ppr_prefix_error(ppr_context *ctx, ppr_status status, const char *format, ...) {
    if (ctx == nullptr) {
        return;
    }
    char place[sizeof ctx->message / 2];
    va_list arguments;
    va_start(arguments, format);
    ppr_vformat(place, sizeof place, format, arguments);
    va_end(arguments);
    ppr_context_fail(ctx, status, "%s: %s", place,
                     ctx->message[0] != '\0' ? ctx->message : ppr_status_name(status));
}

const char *ppr_context_error(const ppr_context *context) {
    return context != nullptr ? context->message : "there is no context";
}

const char *ppr_status_name(ppr_status status) {
    static const char names[][24] = {
        [PPR_OK] = "success",
        [PPR_ERROR_INVALID] = "invalid input",
        [PPR_ERROR_MEMORY] = "out of memory",
        [PPR_ERROR_LIMIT] = "past a limit",
        [PPR_ERROR_FILE] = "file error",
        [PPR_ERROR_FORMAT] = "malformed data",
        [PPR_ERROR_UNSUPPORTED] = "unsupported",
        [PPR_ERROR_CANCELLED] = "cancelled",
        [PPR_ERROR_NOT_FINITE] = "values are not finite",
        [PPR_ERROR_MISMATCH] = "definitions differ",
        [PPR_ERROR_BUFFER] = "buffer too small",
        [PPR_ERROR_ORDER] = "call out of order",
        [PPR_ERROR_REPEATED] = "outcome repeated",
        [PPR_ERROR_EXPIRED] = "decision expired",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

ppr_status ppr_check_limit(ppr_context *ctx, const char *what, uint64_t count, uint64_t limit) {
    if (count <= limit) {
        return PPR_OK;
    }
    return FAIL(ctx, PPR_ERROR_LIMIT, "%" PRIu64 " %s would pass the limit of %" PRIu64, count,
                what, limit);
}

ppr_status ppr_check_room(ppr_context *ctx, size_t count, size_t capacity, size_t *needed) {
    if (needed != nullptr) {
        *needed = count;
    }
    if (capacity == 0 || count <= capacity) {
        return PPR_OK;
    }
    return FAIL(ctx, PPR_ERROR_BUFFER, "the buffer holds %zu, and %zu are needed", capacity, count);
}

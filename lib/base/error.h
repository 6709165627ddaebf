/* Failing with a message. */
#pragma once

#include <ppr/context.h>

/* Failing is rare, so its code can be kept out of the way. */
/* NOLINTNEXTLINE(readability-redundant-declaration): it adds the attribute. */
[[gnu::cold]] ppr_status ppr_context_fail(ppr_context *context, ppr_status status,
                                          const char *format, ...);

#define LIKELY(condition) __builtin_expect(condition, true)

/* Returns from the calling function if `call` fails. Functions that own scratch memory keep the
 * pool in a thin outer function, so that the inner one is free to return early. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const ppr_status tried = (call);                                                           \
        if (tried != PPR_OK) {                                                                     \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* The status is repeated so that analysers can see that the path fails. */
#define FAIL(ctx, status, ...) (ppr_context_fail(ctx, status, __VA_ARGS__), (ppr_status)(status))
#define INVALID(ctx, ...) FAIL(ctx, PPR_ERROR_INVALID, __VA_ARGS__)

/* Refuses a null argument by its name. A null context just gets no message. */
#define REQUIRE(ctx, pointer)                                                                      \
    do {                                                                                           \
        if ((pointer) == nullptr) {                                                                \
            return INVALID(ctx, "%s: %s is NULL", __func__, #pointer);                             \
        }                                                                                          \
    } while (0)

/* Puts "place: " before the message. A callback that left none gets its status's name. */
[[gnu::cold]] PPR_PRINTF(3, 4) void ppr_prefix_error(ppr_context *ctx, ppr_status status,
                                                     const char *format, ...);

/* TRY, adding where it went wrong. */
#define TRY_AT(ctx, call, ...)                                                                     \
    do {                                                                                           \
        const ppr_status tried = (call);                                                           \
        if (tried != PPR_OK) {                                                                     \
            ppr_prefix_error(ctx, tried, __VA_ARGS__);                                             \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Fails unless index < count, as in "state 12 is out of range: there are 10". */
static inline ppr_status ppr_check_index(ppr_context *ctx, const char *what, uint32_t index,
                                         uint32_t count) {
    return index < count ? PPR_OK
                         : INVALID(ctx, "%s %u is out of range: there are %u", what, index, count);
}

/* Fails with PPR_ERROR_LIMIT unless count <= limit. `what` is a plural. */
ppr_status ppr_check_limit(ppr_context *ctx, const char *what, uint64_t count, uint64_t limit);

/* The rule for results of varying length: sets *needed, which may be null, and fails if the caller
 * gave room, but too little. The caller then writes at most `capacity` items. */
ppr_status ppr_check_room(ppr_context *ctx, size_t count, size_t capacity, size_t *needed);

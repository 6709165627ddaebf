/** @file
 *  Statuses, limits and the context. */
#ifndef PPR_CONTEXT_H
#define PPR_CONTEXT_H

#include <stddef.h>
#include <stdint.h>

/** @cond */
#if defined(__GNUC__)
#define PPR_API __attribute__((visibility("default")))
#define PPR_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define PPR_API
#define PPR_PRINTF(text, first)
#endif
#ifdef __cplusplus
#define PPR_BEGIN_DECLS extern "C" {
#define PPR_END_DECLS }
#else
#define PPR_BEGIN_DECLS
#define PPR_END_DECLS
#endif
/** @endcond */

PPR_BEGIN_DECLS

/** @defgroup context Context
 *  Memory, threads, progress and the text of the last error.
 *
 *  The rules that every function follows are in @ref conventions.
 *  @{ */

/** What a call that can fail returns: one of @ref ppr_status_value. */
typedef int32_t ppr_status;

/** The values of @ref ppr_status. Later versions may add more. */
enum ppr_status_value {
    PPR_OK = 0,                /**< Success. */
    PPR_ERROR_INVALID = 1,     /**< An argument or the data it points to is wrong. */
    PPR_ERROR_MEMORY = 2,      /**< The allocator had no memory. */
    PPR_ERROR_LIMIT = 3,       /**< A stated limit or the memory ceiling would be passed. */
    PPR_ERROR_FILE = 4,        /**< A file could not be read or written. */
    PPR_ERROR_FORMAT = 5,      /**< Text or saved data is malformed. */
    PPR_ERROR_UNSUPPORTED = 6, /**< This build, method or kind of domain cannot do that. */
    PPR_ERROR_CANCELLED = 7,   /**< For a progress callback to return, to stop a long call. */
    PPR_ERROR_NOT_FINITE = 8,  /**< At discount 1, a value is infinite or has no limit. */
    PPR_ERROR_MISMATCH = 9,    /**< Two things that must share their definitions do not. */
    PPR_ERROR_BUFFER = 10,     /**< The caller's buffer is too small; the size needed is set. */
    PPR_ERROR_ORDER = 11,      /**< The call is not allowed at this point. */
    PPR_ERROR_REPEATED = 12,   /**< That outcome was already reported. Nothing changed. */
    PPR_ERROR_EXPIRED = 13     /**< That decision is too old to learn from. Nothing changed. */
};

/** An index that is absent or unknown. */
#define PPR_NONE UINT32_C(0xFFFFFFFF)

#define PPR_MAX_STATES UINT32_C(100000000) /**< Most states in a domain. */
#define PPR_MAX_ACTIONS UINT32_C(65535)    /**< Most actions in a domain. */
#define PPR_MAX_PAIRS UINT32_C(1000000000) /**< Most states times actions. */
#define PPR_MAX_ROWS UINT32_C(2000000000)  /**< Most rows in a table of transitions or a log. */
#define PPR_MAX_TASKS UINT32_C(1000000)    /**< Most tasks in a task set. */
#define PPR_MAX_VARIABLES UINT32_C(10000)  /**< Most features, or state variables. */
#define PPR_MAX_THREADS UINT32_C(1024)     /**< Most threads in a context. */
#define PPR_MAX_REWARD 1e100               /**< Largest reward, of either sign. */

/** The allocator, the thread count, the progress callback, users' methods and the last error.
 *
 *  A context, and the mutable handles made with it, belong to one thread at a time. */
typedef struct ppr_context ppr_context;

/** How to make a context. */
typedef struct ppr_context_options {
    size_t size; /**< Set by ppr_context_options_init(). */
    void *user;  /**< Passed to each callback below. */
    /** Called once, when the context and every handle made with it are gone. May be NULL. */
    void (*release)(void *user);
    /** Returns `bytes` of memory aligned for any type, or NULL. Default: the C library's. */
    void *(*allocate)(void *user, size_t bytes);
    /** Takes back what `allocate` returned. May be NULL, as for an arena. It runs on whichever
     *  thread lets go of a handle last. */
    void (*deallocate)(void *user, void *memory, size_t bytes);
    /** Called now and then by long calls, on the calling thread. `total` is 0 where it is not
     *  known. Any status but @ref PPR_OK stops the call, which returns that status. */
    ppr_status (*progress)(void *user, const char *stage, uint64_t done, uint64_t total);
    /** Most bytes that the context and its handles may hold at once. Default: UINT64_MAX. */
    uint64_t memory_ceiling;
    /** Threads for long calls. Results do not depend on it. Default: 1. */
    uint32_t threads;
    /** Non-zero if `allocate` and `deallocate` may run on several threads at once. Otherwise a
     *  context that has them works on the calling thread alone. */
    int32_t thread_safe;
} ppr_context_options;

/** Fills in the defaults. Pass `sizeof *options` as @p size. */
PPR_API void ppr_context_options_init(ppr_context_options *options, size_t size);

/** Makes a context. @p options may be NULL.
 *
 *  On failure there is no context to hold a message, and `release` is not called.
 *  @errors @ref PPR_ERROR_INVALID for a thread count of 0 or past @ref PPR_MAX_THREADS, or for
 *  `deallocate` without `allocate`. */
PPR_API ppr_status ppr_context_new(const ppr_context_options *options, ppr_context **context);

/** Lets go of a context. Handles made with it stay valid. */
PPR_API void ppr_context_free(ppr_context *context);

/** The message of the call that has just failed. Never NULL; valid until the next call that uses
 *  this context. */
PPR_API const char *ppr_context_error(const ppr_context *context);

/** Sets the message, as `printf` would in the C locale, and returns @p status.
 *
 *  For callbacks: `return ppr_context_fail(context, PPR_ERROR_INVALID, "no cell %u", cell);` */
PPR_API ppr_status ppr_context_fail(ppr_context *context, ppr_status status, const char *format,
                                    ...) PPR_PRINTF(3, 4);

/** Takes zeroed memory for @p count items of @p size bytes from the context's allocator, within
 *  its ceiling. For domains and methods. Give it back with ppr_context_deallocate(). */
PPR_API ppr_status ppr_context_allocate(ppr_context *context, size_t count, size_t size,
                                        void **memory);

/** Gives back what ppr_context_allocate() took from this context. @p memory may be NULL. */
PPR_API void ppr_context_deallocate(ppr_context *context, void *memory);

/** The bytes that the context and the handles made with it hold now. */
PPR_API uint64_t ppr_context_memory(const ppr_context *context);

/** A few words for a status, such as "out of memory". Never NULL. */
PPR_API const char *ppr_status_name(ppr_status status);

/** The version of the library that is running, such as "0.1.0". */
PPR_API const char *ppr_version(void);

/** @} */

PPR_END_DECLS
#endif

/* A loop over independent items, on the context's threads. */
#pragma once

#include <ppr/context.h>

/* Does one item. `ctx` is the worker's own, and has one thread; `worker` is below the count given
 * to ppr_parallel(), for picking scratch space. A result must depend on `index` alone. */
typedef ppr_status ppr_job(ppr_context *ctx, void *data, size_t index, uint32_t worker);

/* How many workers are worth having for `count` items; at least 1. */
uint32_t ppr_workers(const ppr_context *ctx, size_t count);

/* Does every item, reporting progress as `stage`. One worker runs on the calling thread. If items
 * fail, the status and the message are those of the lowest, whatever the number of workers. */
[[nodiscard]] ppr_status ppr_parallel(ppr_context *ctx, const char *stage, size_t count,
                                      uint32_t workers, ppr_job *job, void *data);

#include "base/parallel.h"

#include "base/context.h"

#if PPR_THREADS
#include <pthread.h>
#endif

typedef struct loop {
    ppr_context *ctx;
    const char *stage;
    size_t count;
    ppr_job *job;
    void *data;
    atomic_size_t next;
    atomic_size_t done;
    atomic_bool failed;
    _Atomic ppr_status cancelled;
} loop;

typedef struct worker {
    loop *loop;
    ppr_context *ctx;
    uint32_t number;
    ppr_status status;
    size_t index;
#if PPR_THREADS
    pthread_t thread;
#endif
} worker;

uint32_t ppr_workers(const ppr_context *ctx, size_t count) {
    const uint32_t threads = ctx->options.threads;
    return count >= threads ? threads : (uint32_t)(count > 0 ? count : 1);
}

/* The workers' progress callback. Long items call it too, so they can be cancelled part-way. */
static ppr_status relay(void *user, const char *, uint64_t, uint64_t) {
    const worker *self = user;
    loop *work = self->loop;
    if (self->number == 0 && work->cancelled == PPR_OK) {
        work->cancelled = ppr_progress(work->ctx, work->stage, work->done, work->count);
    }
    return work->cancelled;
}

static void *run(void *user) {
    worker *self = user;
    loop *work = self->loop;
    /* Items are taken in order and always finished, so the lowest failure is always found. */
    while (!work->failed && relay(self, nullptr, 0, 0) == PPR_OK) {
        self->index = work->next++;
        if (self->index >= work->count) {
            break;
        }
        self->status = work->job(self->ctx, work->data, self->index, self->number);
        if (self->status != PPR_OK) {
            work->failed = true;
        }
        work->done++;
    }
    return nullptr;
}

static void run_all(worker *workers, [[maybe_unused]] uint32_t count) {
#if PPR_THREADS
    /* A thread that cannot be started leaves its share to the others. */
    uint32_t started = 1;
    while (started < count &&
           pthread_create(&workers[started].thread, nullptr, run, &workers[started]) == 0) {
        started++;
    }
    run(&workers[0]);
    for (uint32_t i = 1; i < started; i++) {
        pthread_join(workers[i].thread, nullptr);
    }
#else
    run(&workers[0]);
#endif
}

static ppr_status share_out(loop *work, worker *workers, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        workers[i] = (worker){.loop = work, .number = i};
        TRY(ppr_context_new_worker(work->ctx, &workers[i].ctx));
        workers[i].ctx->options.progress = relay;
        workers[i].ctx->options.user = &workers[i];
    }
    run_all(workers, count);
    TRY(work->cancelled);
    const worker *first = nullptr;
    for (uint32_t i = 0; i < count; i++) {
        if (workers[i].status != PPR_OK && (first == nullptr || workers[i].index < first->index)) {
            first = &workers[i];
        }
    }
    if (first != nullptr) {
        return FAIL(work->ctx, first->status, "%s", first->ctx->message);
    }
    return PPR_OK;
}

ppr_status ppr_parallel(ppr_context *ctx, const char *stage, size_t count, uint32_t workers,
                        ppr_job *job, void *data) {
    loop work = {.ctx = ctx, .stage = stage, .count = count, .job = job, .data = data};
    ppr_pool scratch = {.ctx = ctx};
    worker *team = NEW(&scratch, worker, workers);
    TRY(ppr_pool_check(&scratch));
    const ppr_status status = share_out(&work, team, workers);
    for (uint32_t i = 0; i < workers && team[i].ctx != nullptr; i++) {
        /* A handle made by a job keeps its context alive past this loop. */
        team[i].ctx->options.progress = nullptr;
        ppr_context_free(team[i].ctx);
    }
    ppr_pool_clear(&scratch);
    return status;
}

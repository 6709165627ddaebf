/* The logged steps of a task set, and their counts. */
#include "base/context.h"
#include "base/sized.h"
#include "transfer/tasks.h"

#include <math.h>

void ppr_log_init(ppr_log *log, size_t size) {
    ppr_sized_init(log, size, &(ppr_log){.size = sizeof *log});
}

static ppr_status check_row(ppr_context *ctx, const ppr_domain *domain, const ppr_log *log,
                            size_t row) {
    TRY(ppr_domain_check_pair(ctx, domain, log->state[row], log->action[row]));
    if (!isnan(log->reward[row])) {
        TRY(ppr_check_reward(ctx, log->reward[row]));
    }
    if (log->next_state[row] != PPR_END && log->next_state[row] != PPR_NONE) {
        TRY(ppr_check_index(ctx, "next state", log->next_state[row], domain->states));
    }
    if (log->probability != nullptr && (log->probability[row] <= 0 || log->probability[row] > 1)) {
        return INVALID(ctx, "the probability is %g; it must be above 0 and at most 1",
                       log->probability[row]);
    }
    return log->ending != nullptr ? ppr_check_ending(ctx, log->ending[row]) : PPR_OK;
}

static ppr_status make_room(ppr_pool *pool, ppr_steps *steps, size_t rows, bool probabilities) {
    TRY(GROW(pool, steps->state, rows));
    TRY(GROW(pool, steps->action, rows));
    TRY(GROW(pool, steps->reward, rows));
    TRY(GROW(pool, steps->next_state, rows));
    TRY(GROW(pool, steps->ending, rows));
    const bool had = steps->probability != nullptr;
    if (had || probabilities) {
        TRY(GROW(pool, steps->probability, rows));
        for (size_t row = 0; !had && row < steps->rows; row++) {
            steps->probability[row] = NAN;
        }
    }
    return PPR_OK;
}

static ppr_status append(ppr_pool *pool, const ppr_domain *domain, ppr_steps *steps,
                         const ppr_log *log) {
    TRY(ppr_check_limit(pool->ctx, "logged steps", log->rows, PPR_MAX_ROWS - steps->rows));
    if (!log->state || !log->action || !log->reward || !log->next_state) {
        return INVALID(pool->ctx, "a log needs its state, action, reward and next_state columns");
    }
    if (log->state == steps->state) {
        return INVALID(pool->ctx, "a log cannot be added to itself");
    }
    for (size_t row = 0; row < log->rows; row++) {
        TRY_AT(pool->ctx, check_row(pool->ctx, domain, log, row), "row %zu", row);
    }
    TRY(make_room(pool, steps, steps->rows + log->rows, log->probability != nullptr));
    for (size_t row = 0; row < log->rows; row++) {
        const size_t to = steps->rows++;
        const uint32_t next = log->next_state[row];
        steps->state[to] = log->state[row];
        steps->action[to] = log->action[row];
        steps->reward[to] = log->reward[row];
        steps->next_state[to] = next;
        steps->ending[to] = ppr_ending_at(domain, next, log->ending ? log->ending[row] : 0);
        if (steps->probability != nullptr) {
            steps->probability[to] = log->probability != nullptr ? log->probability[row] : NAN;
        }
    }
    return PPR_OK;
}

ppr_status ppr_tasks_add_log(ppr_tasks *tasks, uint32_t task, const ppr_log *log) {
    TRY(ppr_tasks_check(tasks, task));
    ppr_pool *pool = &tasks->handle.pool;
    REQUIRE(pool->ctx, log);
    ppr_log given = {.size = sizeof given};
    TRY(ppr_sized_read(pool->ctx, "ppr_log", log, &given));
    if (given.rows > 0) {
        TRY_AT(pool->ctx, append(pool, tasks->domain->bare, &tasks->items[task].log, &given),
               "task '%s'", tasks->names.items[task]);
        ppr_tasks_changed(tasks);
    }
    return PPR_OK;
}

ppr_status ppr_tasks_log(const ppr_tasks *tasks, uint32_t task, ppr_log *log) {
    TRY(ppr_tasks_check(tasks, task));
    const ppr_steps *steps = &tasks->items[task].log;
    const ppr_log view = {.size = sizeof view,
                          .rows = steps->rows,
                          .state = steps->state,
                          .action = steps->action,
                          .reward = steps->reward,
                          .next_state = steps->next_state,
                          .ending = steps->ending,
                          .probability = steps->probability};
    return ppr_sized_write(tasks->handle.pool.ctx, "ppr_log", log, &view);
}

static ppr_status count_log(ppr_pool *pool, const ppr_task *task, const ppr_experience **counted) {
    ppr_experience *counts = NEW(pool, ppr_experience, 1);
    TRY(ppr_pool_check(pool));
    TRY(ppr_experience_merge(pool, counts, &task->counts));
    const ppr_steps *log = &task->log;
    for (size_t row = 0; row < log->rows; row++) {
        const ppr_seen seen = {log->reward[row], log->state[row], log->action[row],
                               log->next_state[row], log->ending[row] == PPR_TERMINAL};
        if (row % 16 == 0) {
            TRY(ppr_experience_reserve(pool, counts, 16, 16));
        }
        if (!isnan(seen.reward) || seen.next != PPR_NONE || seen.terminal) {
            ppr_experience_add(counts, seen);
        }
    }
    *counted = counts;
    return PPR_OK;
}

static ppr_status count_logs(ppr_tasks *tasks) {
    ppr_derived *derived = &tasks->derived;
    const uint32_t count = tasks->names.count;
    derived->experience = NEW(&derived->pool, const ppr_experience *, count);
    TRY(ppr_pool_check(&derived->pool));
    for (uint32_t task = 0; task < count; task++) {
        if ((ppr_tasks_knowledge(tasks, task) & PPR_KNOWS_LOG) != 0) {
            TRY(ppr_progress(derived->pool.ctx, "counting logs", task, count));
            TRY(count_log(&derived->pool, &tasks->items[task], &derived->experience[task]));
        }
    }
    return ppr_population_fit(&derived->pool, tasks->domain, derived->experience, count,
                              &derived->population);
}

ppr_status ppr_tasks_count_logs(ppr_tasks *tasks) {
    const ppr_status status = tasks->derived.experience == nullptr ? count_logs(tasks) : PPR_OK;
    if (status != PPR_OK) {
        ppr_tasks_changed(tasks);
    }
    return status;
}

ppr_status ppr_tasks_experience(ppr_tasks *tasks, uint32_t task,
                                const ppr_experience **experience) {
    TRY(ppr_tasks_check(tasks, task));
    REQUIRE(tasks->handle.pool.ctx, experience);
    TRY(ppr_tasks_count_logs(tasks));
    *experience = tasks->derived.experience[task];
    return PPR_OK;
}

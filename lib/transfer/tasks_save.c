/* Saving a task set: what its tasks were given, and nothing that can be worked out from that. */
#include "mdp/domain_save.h"
#include "mdp/experience_save.h"
#include "transfer/partitions_save.h"
#include "transfer/tasks.h"

#include <ppr/save.h>

static void put_log(ppr_encoder *out, const ppr_steps *log) {
    ppr_put_number(out, log->rows);
    ppr_put_array(out, PPR_ITEM_INDEX, log->state, log->rows);
    ppr_put_array(out, PPR_ITEM_INDEX, log->action, log->rows);
    ppr_put_array(out, PPR_ITEM_REAL, log->reward, log->rows);
    ppr_put_array(out, PPR_ITEM_INDEX, log->next_state, log->rows);
    ppr_put_array(out, PPR_ITEM_INDEX, log->ending, log->rows);
    ppr_put_optional(out, PPR_ITEM_REAL, log->rows > 0 ? log->probability : nullptr, log->rows);
}

static ppr_status put_task(ppr_encoder *out, ppr_parts_written *parts, const ppr_tasks *tasks,
                           uint32_t task) {
    const ppr_task *item = &tasks->items[task];
    ppr_put_text(out, tasks->names.items[task]);
    ppr_put_array(out, PPR_ITEM_REAL, ppr_tasks_features(tasks, task),
                  tasks->variables->names.count);
    ppr_put_optional(out, PPR_ITEM_REAL, item->q, ppr_domain_pairs(tasks->domain));
    ppr_put_optional(out, PPR_ITEM_INDEX, item->policy, tasks->domain->states);
    put_log(out, &item->log);
    ppr_put_experience(out, &item->counts);
    ppr_put_number(out, item->model != nullptr);
    return item->model != nullptr ? ppr_put_model(out, parts, item->model) : PPR_OK;
}

static ppr_status put_all(ppr_encoder *out, ppr_parts_written *parts, const ppr_tasks *tasks) {
    TRY_AT(out->ctx, ppr_put_model(out, parts, tasks->domain), "the tasks' domain");
    ppr_put_variables(out, tasks->variables);
    ppr_put_partitions_of(out, tasks->domain, tasks->expert);
    ppr_put_number(out, tasks->names.count);
    for (uint32_t task = 0; task < tasks->names.count; task++) {
        TRY(out->status);
        TRY_AT(out->ctx, put_task(out, parts, tasks, task), "task '%s'", tasks->names.items[task]);
    }
    return PPR_OK;
}

static ppr_status put_tasks(ppr_encoder *out, const void *handle) {
    ppr_parts_written parts = {.pool = {.ctx = out->ctx}};
    const ppr_status status = put_all(out, &parts, handle);
    ppr_pool_clear(&parts.pool);
    return status;
}

static ppr_status get_log(ppr_decoder *in, ppr_pool *pool, ppr_tasks *tasks, uint32_t task) {
    ppr_log log = {.size = sizeof log, .rows = ppr_get_number(in, PPR_MAX_ROWS, "a log's length")};
    log.state = ppr_get_array(in, pool, PPR_ITEM_INDEX, log.rows);
    log.action = ppr_get_array(in, pool, PPR_ITEM_INDEX, log.rows);
    log.reward = ppr_get_array(in, pool, PPR_ITEM_REAL, log.rows);
    log.next_state = ppr_get_array(in, pool, PPR_ITEM_INDEX, log.rows);
    log.ending = ppr_get_array(in, pool, PPR_ITEM_INDEX, log.rows);
    log.probability = ppr_get_optional(in, pool, PPR_ITEM_REAL, log.rows);
    TRY(in->status);
    return ppr_tasks_add_log(tasks, task, &log);
}

/* `pool` holds what is read until the task set has copied it. */
static ppr_status get_task(ppr_decoder *in, ppr_pool *pool, ppr_parts_read *parts,
                           ppr_tasks *tasks) {
    const ppr_domain *domain = tasks->domain;
    const char *name = ppr_get_text(in);
    const double *features = ppr_get_array(in, pool, PPR_ITEM_REAL, tasks->variables->names.count);
    const double *q = ppr_get_optional(in, pool, PPR_ITEM_REAL, ppr_domain_pairs(domain));
    const uint32_t *policy = ppr_get_optional(in, pool, PPR_ITEM_INDEX, domain->states);
    TRY(in->status);
    uint32_t task = 0;
    TRY(ppr_tasks_add_known(tasks, name, features, q, nullptr, &task));
    TRY(policy != nullptr ? ppr_tasks_set_policy(tasks, task, policy) : PPR_OK);
    TRY(get_log(in, pool, tasks, task));
    TRY(ppr_get_experience(in, &tasks->handle.pool, domain, &tasks->items[task].counts));
    if (!ppr_get_flag(in)) {
        return in->status;
    }
    const ppr_domain *model = nullptr;
    TRY(ppr_get_model(in, parts, &model));
    TRY(ppr_expect(in, ppr_domain_match(in->ctx, domain, model) == PPR_OK, "a task's model"));
    return ppr_tasks_set_model(tasks, task, model);
}

static ppr_status get_tasks(ppr_decoder *in, const void *, const void **handle) {
    ppr_parts_read parts = {};
    const ppr_domain *domain = nullptr;
    const ppr_variables *features = nullptr;
    const ppr_partitions *expert = nullptr;
    ppr_tasks *tasks = nullptr;
    TRY(ppr_get_model(in, &parts, &domain));
    TRY(ppr_get_variables(in, &features));
    TRY(ppr_get_partitions_of(in, domain, features, &expert));
    TRY(ppr_tasks_new(in->ctx, domain, features, &tasks));
    TRY(ppr_decoder_hold(in, tasks));
    TRY(ppr_tasks_set_expert(tasks, expert));
    const uint32_t count = ppr_get_count(in, 9, "the number of tasks");
    ppr_pool pool = {.ctx = in->ctx};
    for (uint32_t task = 0; task < count; task++) {
        const ppr_status status = get_task(in, &pool, &parts, tasks);
        ppr_pool_clear(&pool);
        TRY(status);
    }
    *handle = tasks;
    return in->status;
}

ppr_status ppr_tasks_save(const ppr_tasks *tasks, const char *path) {
    REQUIRE(nullptr, tasks);
    return ppr_encode_file(tasks->handle.pool.ctx, PPR_SAVED_TASKS, put_tasks, tasks, path);
}

ppr_status ppr_tasks_load(ppr_context *context, const char *path, ppr_tasks **tasks) {
    return ppr_decode_file(context, PPR_SAVED_TASKS, get_tasks, nullptr, path, (void *)tasks);
}

ppr_status ppr_tasks_to_bytes(const ppr_tasks *tasks, void *buffer, size_t capacity,
                              size_t *needed) {
    REQUIRE(nullptr, tasks);
    return ppr_encode_bytes(tasks->handle.pool.ctx, PPR_SAVED_TASKS, put_tasks, tasks, buffer,
                            capacity, needed);
}

ppr_status ppr_tasks_from_bytes(ppr_context *context, const void *bytes, size_t length,
                                ppr_tasks **tasks) {
    return ppr_decode_bytes(context, PPR_SAVED_TASKS, get_tasks, nullptr, bytes, length,
                            (void *)tasks);
}

/* Task sets made from others: some of the tasks, or less knowledge of each. */
#include "base/context.h"
#include "mdp/world.h"
#include "transfer/tasks.h"

static ppr_status new_like(const ppr_tasks *tasks, const ppr_domain *domain, ppr_tasks **made) {
    TRY(ppr_tasks_new(tasks->handle.pool.ctx, domain, tasks->variables, made));
    (*made)->expert = ppr_retain(tasks->expert);
    return PPR_OK;
}

static ppr_status copy_task(const ppr_tasks *from, uint32_t task, ppr_tasks *to) {
    TRY(ppr_tasks_check(from, task));
    const ppr_task *item = &from->items[task];
    uint32_t copy = 0;
    TRY(ppr_tasks_add_known(to, from->names.items[task], ppr_tasks_features(from, task), item->q,
                            item->counts.pair_count > 0 ? &item->counts : nullptr, &copy));
    to->items[copy].model = ppr_retain(item->model);
    if (item->policy != nullptr) {
        TRY(ppr_tasks_set_policy(to, copy, item->policy));
    }
    ppr_log log = {.size = sizeof log};
    TRY(ppr_tasks_log(from, task, &log));
    return ppr_tasks_add_log(to, copy, &log);
}

ppr_status ppr_tasks_select(ppr_tasks *tasks, const uint32_t *indices, uint32_t count,
                            ppr_tasks **selection) {
    REQUIRE(nullptr, tasks);
    REQUIRE(tasks->handle.pool.ctx, selection);
    TRY(ppr_check_limit(tasks->handle.pool.ctx, "tasks", count, PPR_MAX_TASKS));
    if (count > 0) {
        REQUIRE(tasks->handle.pool.ctx, indices);
    }
    ppr_tasks *made = nullptr;
    ppr_status status = new_like(tasks, tasks->domain, &made);
    for (uint32_t i = 0; status == PPR_OK && i < count; i++) {
        status = copy_task(tasks, indices[i], made);
    }
    return HAND_OVER(status, made, selection);
}

static ppr_status log_episode(const ppr_world *world, ppr_tasks *to, uint32_t task) {
    const ppr_domain *domain = world->domain;
    uint32_t state = 0;
    TRY(ppr_world_reset(world, &state));
    ppr_step step = {.ending = ppr_ending_at(domain, state, PPR_CONTINUES)};
    for (uint64_t index = 0; step.ending == PPR_CONTINUES; index++) {
        uint32_t choices = 0;
        uint32_t action = 0;
        for (uint32_t other = 0; other < domain->actions; other++) {
            if (ppr_is_available(domain, state, other) &&
                ppr_random_below(world->random, ++choices) == 0) {
                action = other;
            }
        }
        TRY(ppr_world_step(world, index, (size_t)state * domain->actions + action, &step));
        const ppr_log row = {.size = sizeof row,
                             .rows = 1,
                             .state = &state,
                             .action = &action,
                             .reward = &step.reward,
                             .next_state = &step.next_state,
                             .ending = &step.ending,
                             .probability = &(double){1.0 / choices}};
        TRY(ppr_tasks_add_log(to, task, &row));
        state = step.next_state;
    }
    return PPR_OK;
}

static ppr_status draw_log(const ppr_domain *model, uint64_t episodes, uint64_t seed, ppr_tasks *to,
                           uint32_t task) {
    ppr_context *ctx = to->handle.pool.ctx;
    ppr_random random = ppr_random_start(ppr_seed_split(seed, task));
    ppr_world world = {};
    TRY(ppr_world_open(ctx, model, &random, &world));
    ppr_status status = PPR_OK;
    for (uint64_t episode = 0; status == PPR_OK && episode < episodes; episode++) {
        status = log_episode(&world, to, task);
    }
    ppr_world_close(&world);
    return status;
}

static ppr_status reduce_task(ppr_tasks *from, uint32_t task, uint32_t knowledge, uint64_t episodes,
                              uint64_t seed, ppr_tasks *to) {
    ppr_context *ctx = from->handle.pool.ctx;
    TRY(ppr_tasks_add(to, from->names.items[task], ppr_tasks_features(from, task), nullptr));
    if (knowledge == PPR_KNOWS_POLICY) {
        const uint32_t *policy = nullptr;
        TRY(ppr_tasks_policy(from, task, &policy));
        return ppr_tasks_set_policy(to, task, policy);
    }
    if (knowledge == PPR_KNOWS_VALUES) {
        const double *q = nullptr;
        TRY(ppr_tasks_values(from, task, &q));
        return q != nullptr ? ppr_tasks_set_values(to, task, q)
                            : FAIL(ctx, PPR_ERROR_UNSUPPORTED, "task '%s' has no Q-values to give",
                                   from->names.items[task]);
    }
    ppr_domain *model = nullptr;
    TRY(ppr_tasks_model(from, task, &model));
    if (model == nullptr) {
        return FAIL(ctx, PPR_ERROR_UNSUPPORTED, "task '%s' has no model", from->names.items[task]);
    }
    const ppr_status status = knowledge == PPR_KNOWS_MODEL
                                  ? ppr_tasks_set_model(to, task, model)
                                  : draw_log(model, episodes, seed, to, task);
    ppr_domain_free(model);
    return status;
}

static ppr_status reduce(ppr_tasks *tasks, uint32_t knowledge, uint64_t episodes, uint64_t seed,
                         ppr_tasks **made) {
    ppr_context *ctx = tasks->handle.pool.ctx;
    if (knowledge == 0 || knowledge > PPR_KNOWS_LOG || (knowledge & (knowledge - 1)) != 0) {
        return INVALID(ctx, "%u is not one kind of knowledge", knowledge);
    }
    TRY(ppr_check_limit(ctx, "logged episodes", episodes, PPR_MAX_ROWS));
    TRY(new_like(tasks, tasks->domain->bare, made));
    for (uint32_t task = 0; task < tasks->names.count; task++) {
        TRY(ppr_progress(ctx, "preparing sources", task, tasks->names.count));
        TRY(reduce_task(tasks, task, knowledge, episodes, seed, *made));
    }
    return PPR_OK;
}

ppr_status ppr_tasks_reduce(ppr_tasks *tasks, uint32_t knowledge, uint64_t episodes, uint64_t seed,
                            ppr_tasks **reduced) {
    REQUIRE(nullptr, tasks);
    REQUIRE(tasks->handle.pool.ctx, reduced);
    ppr_tasks *made = nullptr;
    const ppr_status status = reduce(tasks, knowledge, episodes, seed, &made);
    return HAND_OVER(status, made, reduced);
}

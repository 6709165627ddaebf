/* A trial's log as a task set: its episodes, its domain and each person's steps. */
#include "io/trial.h"

#include "base/context.h"
#include "base/sized.h"

#include <math.h>

static const ppr_csv_trial defaults = {
    .size = sizeof defaults,
    .constant_probability = NAN,
    .max_gap = INFINITY,
    .discount = 0.95,
    .bins = 4,
};

void ppr_csv_trial_init(ppr_csv_trial *trial, size_t size) {
    ppr_sized_init(trial, size, &defaults);
}

static ppr_status check_probability(ppr_context *ctx, const ppr_csv_trial *plan) {
    const double constant = plan->constant_probability;
    const int given = (plan->probability != nullptr) + !isnan(constant);
    if (given > 1) {
        return INVALID(ctx, "the probability is given both as a column and as a constant");
    }
    if (constant <= 0 || constant > 1) {
        return INVALID(ctx, "the probability is %g; it must be above 0 and at most 1", constant);
    }
    if (plan->chance_of < PPR_CHANCE_UNSTATED || plan->chance_of > PPR_CHANCE_OF_NUDGE ||
        (given > 0) != (plan->chance_of != PPR_CHANCE_UNSTATED)) {
        return INVALID(ctx, "give a probability, and state whether it is that of the action taken "
                            "or of a nudge; or do neither");
    }
    return PPR_OK;
}

static ppr_status check_plan(ppr_context *ctx, const ppr_csv_trial *plan) {
    if (plan->action == nullptr || plan->reward == nullptr) {
        return INVALID(ctx, "a trial needs its columns of actions and of rewards");
    }
    if (plan->idle == nullptr && (plan->available || plan->chance_of == PPR_CHANCE_OF_NUDGE)) {
        return INVALID(ctx, "the idle action must be named, to make sense of %s",
                       plan->available ? "availability" : "the chance of a nudge");
    }
    if (!(plan->max_gap > 0) || (isfinite(plan->max_gap) && plan->order == nullptr)) {
        return INVALID(ctx, "the largest gap must be above 0, and needs a column for the order");
    }
    if (plan->bins < 2) {
        return INVALID(ctx, "a column cannot be cut into fewer than 2 bins");
    }
    TRY(check_probability(ctx, plan));
    return ppr_check_columns(ctx, "state", plan->state, plan->state_count);
}

/* Marks, for each turn, whether the chain of steps breaks after it. A row that is left out breaks
 * the chain, but still counts towards its episode's length. Returns the longest episode. */
static uint32_t cut_episodes(const ppr_trial *self, bool *cut) {
    const uint32_t *rows = self->turns.rows;
    uint32_t longest = 0;
    for (uint32_t rank = 0; rank < self->people.ids.names.count; rank++) {
        const uint32_t end = self->turns.first[rank + 1];
        for (uint32_t turn = self->turns.first[rank], length = 1; turn < end; turn++, length++) {
            const uint32_t row = rows[turn];
            const uint32_t next = rows[turn + 1 < end ? turn + 1 : turn];
            const double gap = self->order != nullptr ? self->order[next] - self->order[row] : 0;
            longest = length > longest ? length : longest;
            if (next == row || length == self->plan.episode_length ||
                gap > self->plan.max_gap * (1 + 1e-9) ||
                (self->episode != nullptr && self->episode[next] != self->episode[row])) {
                length = 0;
            }
            cut[turn] = length == 0 || self->action[next] == PPR_NONE;
        }
    }
    return longest;
}

static ppr_status count_states(const ppr_trial *self, uint32_t *states) {
    double product = 1;
    for (uint32_t i = 0; i < self->variables->names.count; i++) {
        product *= self->variables->items[i].levels;
    }
    if (product > PPR_MAX_STATES || product * self->actions.count > PPR_MAX_PAIRS) {
        return FAIL(self->pool.ctx, PPR_ERROR_LIMIT,
                    "%s: the state's columns (%s) make %.15g states, which is too many",
                    self->sheet.path, ppr_names_list(&self->variables->names).text, product);
    }
    *states = (uint32_t)product;
    return PPR_OK;
}

/* Episodes start where the log's did. */
static void count_starts(const ppr_trial *self, const bool *cut, uint32_t states, double *starts) {
    double total = 0;
    for (uint32_t turn = 0; turn < self->sheet.rows; turn++) {
        const uint32_t row = self->turns.rows[turn];
        const uint32_t before = self->turns.rows[turn > 0 ? turn - 1 : 0];
        if (self->action[row] != PPR_NONE &&
            (turn == 0 || cut[turn - 1] || self->action[before] == PPR_NONE)) {
            starts[self->state[row]]++;
            total++;
        }
    }
    for (uint32_t state = 0; state < states; state++) {
        starts[state] /= total;
    }
}

static ppr_status make_tasks(ppr_trial *self, const bool *cut, uint32_t longest,
                             ppr_tasks **tasks) {
    const ppr_csv_trial *plan = &self->plan;
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    TRY(count_states(self, &options.states));
    const size_t pairs = (size_t)options.states * self->actions.count;
    double *starts = NEW(&self->pool, double, options.states);
    uint8_t *mask = NEW(&self->pool, uint8_t, pairs);
    TRY(ppr_pool_check(&self->pool));
    count_starts(self, cut, options.states, starts);
    for (size_t pair = 0; pair < pairs; pair++) {
        /* Availability varies slowest, so it is 0 in the first half of the states. */
        mask[pair] =
            plan->available == nullptr || pair >= pairs / 2 || pair % self->actions.count == 0;
    }
    options.variables = self->variables;
    options.actions = self->actions.count;
    options.action_names = self->actions.items;
    options.available = mask;
    options.starts = starts;
    options.discount = plan->discount;
    options.horizon = plan->episode_length > 0 ? plan->episode_length : plan->episode ? longest : 0;
    ppr_domain *domain = nullptr;
    TRY(ppr_domain_new(self->pool.ctx, &options, nullptr, &domain));
    const ppr_status status = ppr_tasks_new(self->pool.ctx, domain, self->people.variables, tasks);
    ppr_domain_free(domain);
    return status;
}

static ppr_status add_person(const ppr_trial *self, uint32_t rank, const bool *cut, ppr_pool *pool,
                             ppr_tasks *tasks) {
    const uint32_t first = self->turns.first[rank];
    const uint32_t count = self->turns.first[rank + 1] - first;
    uint32_t *state = NEW(pool, uint32_t, count);
    uint32_t *action = NEW(pool, uint32_t, count);
    uint32_t *next = NEW(pool, uint32_t, count);
    int32_t *ending = NEW(pool, int32_t, count);
    double *reward = NEW(pool, double, count);
    double *probability = self->probability != nullptr ? NEW(pool, double, count) : nullptr;
    TRY(ppr_pool_check(pool));
    uint32_t steps = 0;
    for (uint32_t turn = first; turn < first + count; turn++) {
        const uint32_t row = self->turns.rows[turn];
        state[steps] = self->state[row];
        action[steps] = self->action[row];
        reward[steps] = self->reward[row];
        next[steps] = cut[turn] ? PPR_NONE : self->state[self->turns.rows[turn + 1]];
        ending[steps] = cut[turn] ? PPR_CUT_OFF : PPR_CONTINUES;
        if (probability != nullptr) {
            probability[steps] = self->probability[row];
        }
        steps += self->action[row] != PPR_NONE;
    }
    const ppr_log log = {sizeof log, steps, state, action, reward, next, ending, probability};
    uint32_t task = 0;
    TRY(ppr_people_add(&self->people, self->ranking[rank], tasks, &task));
    return steps > 0 ? ppr_tasks_add_log(tasks, task, &log) : PPR_OK;
}

static ppr_status read_trial(ppr_trial *self, ppr_tasks **tasks) {
    ppr_context *ctx = self->pool.ctx;
    TRY(ppr_trial_read_rows(self));
    ppr_pool_clear(&self->sheet.pool); /* The text makes way for the task set. */
    bool *cut = NEW(&self->pool, bool, self->sheet.rows);
    TRY(ppr_pool_check(&self->pool));
    TRY(make_tasks(self, cut, cut_episodes(self, cut), tasks));
    const uint32_t people = self->people.ids.names.count;
    for (uint32_t rank = 0; rank < people; rank++) {
        ppr_pool pool = {.ctx = ctx};
        const ppr_status status = add_person(self, rank, cut, &pool, *tasks);
        ppr_pool_clear(&pool);
        TRY(status);
        TRY(ppr_progress(ctx, "making tasks", rank + 1, people));
    }
    return PPR_OK;
}

ppr_status ppr_csv_read_trial(ppr_context *context, const char *path,
                              const ppr_csv_options *options, const ppr_csv_trial *trial,
                              ppr_tasks **tasks) {
    REQUIRE(context, context);
    REQUIRE(context, path);
    REQUIRE(context, trial);
    REQUIRE(context, tasks);
    ppr_trial self = {.pool.ctx = context,
                      .plan = defaults,
                      .sheet = {.pool.ctx = context, .path = path},
                      .people = ppr_people_start(context)};
    TRY(ppr_csv_options_read(context, options, &self.options));
    TRY(ppr_sized_read(context, "ppr_csv_trial", trial, &self.plan));
    TRY(check_plan(context, &self.plan));
    ppr_tasks *made = nullptr;
    const ppr_status status = read_trial(&self, &made);
    ppr_variables_free(self.variables);
    ppr_people_clear(&self.people);
    ppr_pool_clear(&self.sheet.pool);
    ppr_pool_clear(&self.pool);
    return HAND_OVER(status, made, tasks);
}

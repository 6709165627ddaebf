/* The planner's fast paths, on models large enough to take them, against the plainest value
 * iteration; and its entry points for the rest of the library. */
#include "mdp/plan/planner.h"
#include "support/support.h"

#include <stdlib.h>

enum { MOST_ACTIONS = 6, MOST_STATES = 40000 };

/* A grid whose moves may slip, or with `scattered`, a model with no pattern. */
typedef struct world {
    uint32_t side;
    uint32_t actions;
    double slip;
    double discount;
    bool scattered;
    bool uneven; /* No two states slip alike. */
    bool dense;  /* Rows are long, and many actions have another's. */
} world;

static uint32_t scramble(uint32_t key) {
    key = (key + 1) * 0x9E3779B1U;
    key = (key ^ key >> 15) * 0x85EBCA6BU;
    return key ^ key >> 13;
}

/* There are three sets of rows in a state, and two rewards. */
static ppr_status dense_successors(void *user, ppr_context *, uint32_t state, uint32_t action,
                                   ppr_successors *list) {
    const world *self = user;
    const uint32_t noise = scramble(8 * state + action);
    ppr_status status = PPR_OK;
    for (uint32_t row = 0; row < 24; row++) {
        const uint32_t next =
            scramble(128 * state + 32 * (noise % 3) + row) % (self->side * self->side);
        status = ppr_successors_add(list, next, 1.0 / 24, noise >> 31U ? -1 : -1.25);
    }
    return status;
}

static ppr_status successors(void *user, ppr_context *, uint32_t state, uint32_t action,
                             ppr_successors *list) {
    const world *self = user;
    const uint32_t side = self->side;
    const uint32_t x = state % side;
    const uint32_t y = state / side;
    const uint32_t moves[] = {state - (x > 0), y > 0 ? state - side : state, state + (x + 1 < side),
                              y + 1 < side ? state + side : state};
    /* The fifth action stays put, and the sixth gives up but only from some states. */
    if (action >= 4) {
        return action == 5 && x % 4 > 0
                   ? PPR_OK
                   : ppr_successors_add(list, action == 4 ? state : PPR_END, 1, action * -1.0);
    }
    const double slip = self->slip * (self->uneven ? 1 + (x * y + x + y) * 1e-7 : 1);
    ppr_status status = PPR_OK;
    for (uint32_t way = 0; way < 4; way++) {
        const uint32_t noise = scramble(16 * state + 4 * action + way);
        status = ppr_successors_add(list, self->scattered ? noise % (side * side) : moves[way],
                                    way == action ? 1 - slip : slip / 3,
                                    self->scattered ? noise * -0x1p-32 : 0);
    }
    return status;
}

static ppr_domain *make_base(world shape) {
    DECLARE(ppr_domain_options, options);
    options.states = shape.side * shape.side;
    options.actions = shape.actions;
    options.discount = shape.discount;
    DECLARE(ppr_model, model);
    model.user = &shape;
    model.successors = shape.dense ? dense_successors : successors;
    ppr_domain *base = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &base));
    return base;
}

/* Task 0 has a goal in the last state. The others have prizes and pits, of which some end it. */
static ppr_domain *make_task(const ppr_domain *base, uint32_t task, double step) {
    uint32_t places[4] = {PPR_ANY, base->states - 1};
    double rewards[4] = {step, 1};
    for (uint32_t i = 1; i < 4 && task > 0; i++) {
        places[i] = scramble(4 * task + i) % base->states;
        rewards[i] = scramble(4 * task + i + 99) * 0x1p-30 - 1;
    }
    DECLARE(ppr_model, changes);
    changes.rules = task > 0 ? 4 : 2;
    changes.rule_next_state = places;
    changes.rule_reward = rewards;
    changes.terminals = task == 0 ? 1 : base->discount < 1 ? task % 4 : 3;
    changes.terminal = places + 1;
    ppr_domain *variant = nullptr;
    OK(ppr_domain_vary(ctx, base, &changes, &variant));
    return variant;
}

static double backup(const ppr_domain *domain, size_t pair, const double *values) {
    const ppr_table *table = &domain->table;
    double sum = 0;
    for (uint32_t row = table->first[pair]; row < table->first[pair + 1]; row++) {
        sum += table->probability[row] *
               (ppr_row_reward(table, pair, row) + domain->discount * values[table->next[row]]);
    }
    return sum;
}

/* From zero until nothing moves; with a `policy`, only its actions count. */
static void iterate(const ppr_domain *domain, const uint32_t *policy, double *values) {
    memset(values, 0, (domain->states + 1) * sizeof *values);
    for (double change = 1; change > 1e-12;) {
        change = 0;
        for (uint32_t state = domain->states; state-- > 0;) {
            double best = ppr_is_terminal(domain, state) ? 0 : -INFINITY;
            for (uint32_t action = 0; action < domain->actions; action++) {
                if (ppr_is_available(domain, state, action) &&
                    (!policy || policy[state] == action)) {
                    best = fmax(best, backup(domain, state * domain->actions + action, values));
                }
            }
            change = fmax(change, fabs(best - values[state]));
            values[state] = best;
        }
    }
}

static double values[MOST_STATES + 1], wanted[MOST_STATES + 1], q[MOST_STATES];
static uint32_t policy[MOST_STATES], other_policy[MOST_STATES];

static double gap(const double *a, const double *b, size_t count) {
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        most = isnan(a[i] - b[i]) ? INFINITY : fmax(most, fabs(a[i] - b[i]));
    }
    return most;
}

static const world worlds[] = {
    {14, 4, 0.1, 0.95, false, false, false}, {14, 4, 0, 0.9, false, false, false},
    {14, 6, 0.4, 0.97, false, false, false}, {14, 4, 0.66, 0.9, false, false, false},
    {14, 5, 0.1, 0, false, false, false},    {14, 6, 0.2, 1, false, false, false},
    {14, 4, 0.2, 0.99, false, true, false},  {14, 4, 0.5, 0.95, true, false, false},
    {14, 6, 0.1, 0.9, true, false, false},   {14, 4, 0.5, 1, true, false, false},
    {8, 6, 0, 0.9, true, false, true},       {8, 4, 0, 1, true, false, true},
};

START_TEST(answers_match_plain_value_iteration) {
    ppr_domain *base = make_base(worlds[_i]);
    ck_assert((base->table.twin != nullptr) == worlds[_i].dense);
    DECLARE(ppr_plan_options, options);
    for (uint32_t task = 0; task < 8; task++) {
        ppr_domain *domain = make_task(base, task, task % 3 == 0 ? 0 : -0.1);
        options.tolerance = task % 2 == 0 ? 1e-7 : 1e-2;
        OK(ppr_domain_solve(ctx, domain, &options, values, nullptr, policy));
        OK(ppr_domain_solve(ctx, domain, &options, nullptr, q, other_policy));
        ck_assert_mem_eq(policy, other_policy, base->states * sizeof *policy);
        iterate(domain, nullptr, wanted);
        ck_assert_double_le(gap(values, wanted, base->states), options.tolerance);
        bool close = true;
        for (uint32_t pair = 0; pair < ppr_domain_pairs(base); pair++) {
            close &= ppr_is_available(domain, pair / base->actions, pair % base->actions)
                         ? fabs(q[pair] - backup(domain, pair, wanted)) <= options.tolerance
                         : isnan(q[pair]) != 0;
        }
        ck_assert(close);
        iterate(domain, policy, values);
        ck_assert_double_le(gap(values, wanted, base->states), options.tolerance);
        ppr_domain_free(domain);
    }
    ppr_domain_free(base);
}

/* So many states that sweeps fetch ahead. */
START_TEST(a_large_model_with_no_pattern_matches_too) {
    ppr_domain *domain = make_base(
        (world){.side = 190, .actions = 4, .slip = 0.5, .discount = 0.6, .scattered = true});
    OK(ppr_domain_solve(ctx, domain, nullptr, values, nullptr, nullptr));
    iterate(domain, nullptr, wanted);
    ck_assert_double_le(gap(values, wanted, domain->states), 1e-7);
    ppr_domain_free(domain);
}

/* Far from a pit, what each action loses is below the solver's own error. */
START_TEST(losses_far_below_the_tolerance_tie) {
    ppr_domain *base = make_base(worlds[0]);
    DECLARE(ppr_model, pit);
    pit.rules = pit.terminals = 1;
    pit.rule_next_state = pit.terminal = (uint32_t[]){0};
    pit.rule_reward = (double[]){-1};
    ppr_domain *domain = nullptr;
    OK(ppr_domain_vary(ctx, base, &pit, &domain));
    OK(ppr_domain_solve(ctx, domain, nullptr, nullptr, nullptr, policy));
    iterate(domain, nullptr, wanted);
    uint32_t far = 0;
    for (uint32_t state = 1; state < base->states; state++) {
        if (backup(domain, 4ULL * state, wanted) > -1e-10) {
            ck_assert_uint_eq(policy[state], 0);
            far++;
        }
    }
    ck_assert_uint_gt(far, 50);
    ppr_domain_free(domain);
    ppr_domain_free(base);
}

/* On the diagonal, right (2) and down (3) tie. Far off, values are below 10⁻²⁰. */
START_TEST(a_large_grid_heads_for_its_goal_and_ties_alike) {
    const world shape = {200, 4, 0.1, (double[]){0.8, 0.9, 0.99}[_i % 3], false, _i >= 3, false};
    ppr_domain *base = make_base(shape);
    ppr_domain *domain = make_task(base, 0, 0);
    OK(ppr_domain_solve(ctx, domain, nullptr, nullptr, nullptr, policy));
    for (uint32_t state = 0; state + 1 < base->states; state++) {
        if (policy[state] < 2 || (state % (shape.side + 1) == 0 && policy[state] != 2)) {
            ck_abort_msg("state %u takes action %u", state, policy[state]);
        }
    }
    ppr_domain_free(domain);
    ppr_domain_free(base);
}

/* At discount 1 every action ties, so any overshoot in the values would look like a gain. */
START_TEST(a_sure_goal_is_worth_1_however_slippery_the_way) {
    ppr_domain *base = make_base((world){70, 4, 0.6, 1, false, false, false});
    ppr_domain *domain = make_task(base, 0, 0);
    OK(ppr_domain_solve(ctx, domain, nullptr, values, nullptr, policy));
    for (uint32_t state = 0; state + 1 < base->states; state++) {
        if (!(fabs(values[state] - 1) < 1e-12) || policy[state] < 2) {
            ck_abort_msg("state %u: %.17g by action %u", state, values[state], policy[state]);
        }
    }
    ppr_domain_free(domain);
    ppr_domain_free(base);
}

/* By symmetry, a uniform walk visits all states alike; so it takes as many steps as there are
 * states to come back to one (Kac's lemma). From the corner, half of all first steps stay put. */
START_TEST(a_walk_of_many_steps_is_evaluated) {
    ppr_domain *base = make_base((world){40, 4, 0, 1, false, false, false});
    ppr_domain *domain = make_task(base, 0, -1);
    for (size_t pair = 0; pair < ppr_domain_pairs(base); pair++) {
        q[pair] = 0.25;
    }
    OK(ppr_domain_evaluate(ctx, domain, nullptr, q, values));
    ck_assert_double_eq_tol(values[base->states - 2], 1 - 2.0 * (base->states - 1), 1e-7);
    ppr_domain_free(domain);
    ppr_domain_free(base);
}

START_TEST(a_batch_and_the_plain_path_give_the_same_bits) {
    enum { TASKS = 5, ROOM = 14 * 14 * MOST_ACTIONS };
    static double answers[TASKS][ROOM];
    ppr_domain *base = make_base(worlds[_i]);
    world changed = worlds[_i];
    changed.slip += 0.05;
    ppr_domain *other = make_base(changed);
    ppr_domain *tasks[TASKS];
    double *outputs[TASKS];
    for (uint32_t task = 0; task < TASKS; task++) {
        tasks[task] = make_task(task == 3 ? other : base, task, -0.1);
        outputs[task] = answers[task];
    }
    OK(ppr_plan_many(ctx, (const ppr_domain *const *)tasks, TASKS, nullptr, outputs, nullptr,
                     nullptr));
    for (uint32_t task = 0; task < TASKS; task++) {
        ppr_pool pool = {.ctx = ctx};
        ppr_planner planner = {.pool = &pool, .plain = true};
        OK(ppr_planner_open(&planner, tasks[task], nullptr));
        OK(ppr_planner_run(&planner, nullptr, q, nullptr));
        ck_assert_mem_eq(q, answers[task], ppr_domain_pairs(base) * sizeof *q);
        ppr_pool_clear(&pool);
        ppr_domain_free(tasks[task]);
    }
    ppr_domain_free(other);
    ppr_domain_free(base);
}

START_TEST(a_batch_names_its_first_failure) {
    ppr_domain *base = make_base((world){5, 4, 0, 1, false, false, false});
    ppr_domain *good = make_task(base, 0, -1);
    ppr_domain *bad = make_task(base, 0, 1);
    size_t failed = 0;
    FAILS(ppr_plan_many(ctx, (const ppr_domain *[]){good, good, bad, bad}, 4, nullptr, nullptr,
                        nullptr, &failed),
          PPR_ERROR_NOT_FINITE, "for ever");
    ck_assert_uint_eq(failed, 2);
    ppr_domain_free(bad);
    ppr_domain_free(good);
    ppr_domain_free(base);
}

static void *allocate_until(void *user, size_t bytes) {
    return (*(int *)user)-- == 0 ? nullptr : malloc(bytes);
}

static void deallocate(void *, void *memory, size_t) {
    free(memory);
}

START_TEST(any_allocation_may_fail) {
    ppr_domain *base = make_base(worlds[_i]);
    ppr_domain *domain = make_task(base, 1, -0.1);
    int left = -1;
    DECLARE(ppr_context_options, options);
    options.user = &left;
    options.allocate = allocate_until;
    options.deallocate = deallocate;
    ppr_context *poor = nullptr;
    OK(ppr_context_new(&options, &poor));
    const uint64_t held = ppr_context_memory(poor);
    for (int allowed = 0; left < 0; allowed++) {
        left = allowed;
        const ppr_status status = ppr_plan_many(poor, (const ppr_domain *[]){domain, domain}, 2,
                                                nullptr, nullptr, nullptr, nullptr);
        ck_assert_int_eq(status, left < 0 ? PPR_ERROR_MEMORY : PPR_OK);
        ck_assert_uint_eq(ppr_context_memory(poor), held);
    }
    ppr_context_free(poor);
    ppr_domain_free(domain);
    ppr_domain_free(base);
}

/* A day of 16 steps, each of which pays 1, with its states numbered in no order. */
START_TEST(replanning_is_exact_in_one_ordered_sweep) {
    enum { STEPS = 16 };
    uint32_t first[STEPS + 1], next[STEPS], order[STEPS], scratch[STEPS];
    double ones[STEPS], reward[STEPS];
    for (uint32_t step = 0; step < STEPS; step++) {
        first[step] = step;
        next[step * 7 % STEPS] = step + 1 < STEPS ? (step + 1) * 7 % STEPS : STEPS;
        ones[step] = reward[step] = 1;
    }
    first[STEPS] = STEPS;
    const ppr_mdp day = {STEPS, 1, 1, first, next, ones, reward, nullptr, nullptr};
    double own[STEPS + 1] = {};
    ppr_replan_order(&day, order, scratch);
    ck_assert_uint_eq(ppr_replan(&day, order, 0, 1, own), 1);
    for (uint32_t step = 0; step < STEPS; step++) {
        ck_assert_double_eq(own[step * 7 % STEPS], STEPS - step);
    }
    ck_assert_uint_eq(ppr_replan(&day, order, 0, 99, own), 1);
    reward[(STEPS - 1) * 7 % STEPS] = 3;
    ck_assert_uint_eq(ppr_replan(&day, order, 0, 99, own), 2);
    ck_assert_double_eq(own[0], STEPS + 2);

    DECLARE(ppr_plan_options, options);
    OK(ppr_plan(ctx, &day, &options, values, nullptr, nullptr));
    ck_assert_double_le(gap(values, own, STEPS), 1e-7);

    next[(STEPS - 1) * 7 % STEPS] = 0;
    ck_assert_uint_eq(ppr_replan(&day, nullptr, 0, 99, own), 99);
}

START_TEST(a_value_that_overflows_is_refused) {
    const ppr_mdp huge = {2,
                          1,
                          _i == 0 ? 0.9 : 1,
                          (uint32_t[]){0, 1, 2},
                          (uint32_t[]){1, 2},
                          (double[]){1, 1},
                          (double[]){1e308, 1e308},
                          nullptr,
                          nullptr};
    DECLARE(ppr_plan_options, options);
    FAILS(ppr_plan(ctx, &huge, &options, values, q, policy), PPR_ERROR_NOT_FINITE, "too large");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_value_that_overflows_is_refused, 0, 2);
    tcase_add_loop_test(tests, answers_match_plain_value_iteration, 0, COUNT(worlds));
    tcase_add_loop_test(tests, a_large_grid_heads_for_its_goal_and_ties_alike, 0, 6);
    tcase_add_test(tests, a_large_model_with_no_pattern_matches_too);
    tcase_add_test(tests, losses_far_below_the_tolerance_tie);
    tcase_add_test(tests, a_sure_goal_is_worth_1_however_slippery_the_way);
    tcase_add_test(tests, a_walk_of_many_steps_is_evaluated);
    tcase_add_loop_test(tests, a_batch_and_the_plain_path_give_the_same_bits, 0, COUNT(worlds));
    tcase_add_test(tests, a_batch_names_its_first_failure);
    tcase_add_loop_test(tests, any_allocation_may_fail, 4, 8);
    tcase_add_test(tests, replanning_is_exact_in_one_ordered_sweep);
}

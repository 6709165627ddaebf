/* The planner on models whose values are known in closed form. */
#include "support/support.h"

#include <math.h>
#include <ppr/plan.h>

typedef struct row {
    uint32_t state, action, next;
    double probability, reward;
} row;

enum { MOST = 4000 };
static row rows[4 * MOST];
static size_t row_count;
static double values[MOST], q[2 * MOST];
static uint32_t policy[MOST];

static void add(uint32_t state, uint32_t action, uint32_t next, double probability, double reward) {
    rows[row_count++] = (row){state, action, next, probability, reward};
}

/* Makes a domain of two actions from the rows added since the last. */
static ppr_domain *make(uint32_t states, double discount, const char *const *names) {
    static uint32_t state[COUNT(rows)], action[COUNT(rows)], next[COUNT(rows)];
    static double probability[COUNT(rows)], reward[COUNT(rows)];
    for (size_t i = 0; i < row_count; i++) {
        state[i] = rows[i].state;
        action[i] = rows[i].action;
        next[i] = rows[i].next;
        probability[i] = rows[i].probability;
        reward[i] = rows[i].reward;
    }
    DECLARE(ppr_domain_options, options);
    options.states = states;
    options.actions = 2;
    options.discount = discount;
    options.state_names = names;
    const ppr_model model = {sizeof model, row_count,   state,  action,
                             next,         probability, reward, .rules = 0};
    row_count = 0;
    ppr_domain *domain = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &domain));
    return domain;
}

static ppr_status solve_named(uint32_t states, double discount, const char *const *names) {
    ppr_domain *domain = make(states, discount, names);
    const ppr_status status = ppr_domain_solve(ctx, domain, nullptr, values, q, policy);
    ppr_domain_free(domain);
    return status;
}

static ppr_status solve(uint32_t states, double discount) {
    return solve_named(states, discount, nullptr);
}

#define NEAR(got, wanted) ck_assert_double_eq_tol(got, wanted, 1e-7)

static const double discounts[] = {0, 0.9, 0.9999, 1 - 1e-8};

/* A ring pays 1 a lap. Sweeps alone would need billions of rounds at the last discount. */
START_TEST(a_ring_has_its_geometric_sum) {
    const double discount = discounts[_i];
    for (uint32_t length = 2; length < MOST; length *= 10) {
        for (uint32_t state = 0; state < length; state++) {
            add(state, 0, state, 1, 0);
            add(state, 1, (state + 1) % length, 1, state == 0);
        }
        OK(solve(length, discount));
        for (uint32_t state = 0; state < length; state += 1 + length / 7) {
            const long double wanted =
                powl(discount, (length - state) % length) / (1 - powl(discount, length));
            ck_assert_double_eq_tol(values[state], (double)wanted,
                                    fmax(1e-7, 1e-10 * values[0] * (_i == 3)));
            ck_assert_uint_eq(policy[state], discount > 0 || state == 0);
        }
    }
}

START_TEST(with_no_rewards_all_is_zero) {
    for (uint32_t state = 0; state < 3; state++) {
        add(state, 0, (state + 1) % 3, 1, 0);
        add(state, 1, state, 1, 0);
    }
    OK(solve(3, (double[]){0, 0.9, 1}[_i]));
    for (size_t state = 0; state < 3; state++) {
        ck_assert(values[state] == 0 && q[2 * state + 1] == 0 && policy[state] == 0);
    }
}

/* Two states that swap for a cost of 1 or 3, or stay for 4: 10/3 and 14/3 of the unit in all. */
START_TEST(costs_in_any_unit_are_found) {
    const double unit = (double[]){1, 1e-300, 1e-12, 1e12, 1e99}[_i];
    for (uint32_t state = 0; state < 2; state++) {
        add(state, 0, state, 1, -4 * unit);
        add(state, 1, 1 - state, 1, (state == 0 ? -1 : -3) * unit);
    }
    OK(solve(2, 0.5));
    ck_assert_double_eq_tol(values[0] / unit, -10.0 / 3, unit > 1 ? 1e-13 : 1e-7);
    ck_assert_double_eq_tol(values[1] / unit, -14.0 / 3, unit > 1 ? 1e-13 : 1e-7);
    ck_assert(policy[0] == 1 && policy[1] == 1);
}

START_TEST(terminal_states_and_missing_actions_are_marked) {
    add(0, 1, 1, 1, -2);
    OK(solve(2, (double[]){0, 0.9, 1}[_i]));
    ck_assert(values[0] == -2 && isnan(q[0]) && q[1] == -2 && policy[0] == 1);
    ck_assert(values[1] == 0 && isnan(q[2]) && isnan(q[3]) && policy[1] == PPR_NONE);
}

START_TEST(rounding_does_not_break_a_tie) {
    const double unit = (double[]){1, 1e-20, 1e20}[_i % 3];
    for (uint32_t state = 0; state < 2; state++) {
        add(state, state, 2, 1, 0.1 * unit);
        add(state, 1 - state, PPR_END, 1, 0.3 * unit);
    }
    const double discount = _i < 3 ? 0.5 : 1;
    add(2, 0, PPR_END, 1, 0.2 * unit / discount);
    OK(solve(3, discount));
    ck_assert_uint_eq(policy[0], _i < 3 ? 0 : 1);
    ck_assert_uint_eq(policy[1], 0);
}

START_TEST(tiny_values_still_point_to_the_goal) {
    for (uint32_t state = 0; state < 900; state++) {
        add(state, 0, state > 0 ? state - 1 : 0, 1, 0);
        add(state, 1, state + 1, _i == 0 ? 1 : 0.5, state == 899);
        add(state, 1, PPR_END, _i == 0 ? 0 : 0.5, 0);
    }
    OK(solve(901, (double[]){0.5, 0.99, 1}[_i]));
    for (uint32_t state = 0; state < 900; state++) {
        ck_assert_uint_eq(policy[state], 1);
    }
}

/* Going back ties with going on, since the reward can wait. */
START_TEST(a_tied_loop_is_left) {
    for (uint32_t state = 0; state < 50; state++) {
        add(state, 0, 0, 0.99, 0);
        add(state, 0, state + 1, 0.01, state == 49);
        add(state, 1, state + 1, 1, state == 49);
    }
    add(50, 0, 50, 1, 0);
    OK(solve(51, 1));
    for (uint32_t state = 0; state < 50; state++) {
        NEAR(values[state], 1);
        ck_assert_uint_eq(policy[state], 1);
    }
    ck_assert(values[50] == 0 && policy[50] == 0);
}

START_TEST(a_free_loop_beats_a_costly_way_out) {
    add(0, 0, PPR_END, 1, -1);
    add(0, 1, 1, 1, 0);
    add(1, 0, 2, 1, 5); /* A bribe, which the next step more than takes back. */
    add(1, 1, 0, 1, 0);
    add(2, 0, PPR_END, 1, -6);
    OK(solve(3, 1));
    ck_assert(values[0] == 0 && values[1] == 0 && policy[0] == 1 && policy[1] == 1);
}

START_TEST(a_fair_bet_is_worth_nothing) {
    for (uint32_t state = 0; state < 2; state++) {
        add(state, 0, 0, 0.3, 7);
        add(state, 0, 1, 0.7, -3);
    }
    OK(solve(2, 1));
    ck_assert(values[0] == 0 && values[1] == 0);
}

/* A loop that gains 1 and then loses 2, 1 or a little less, with a way out of each state. */
START_TEST(a_loop_of_mixed_sign_is_finite_unless_it_gains) {
    add(0, 0, 1, 1, 1);
    add(1, 0, 0, 1, (double[]){-2, -1, -0.999999}[_i]);
    add(0, 1, PPR_END, 1, 0);
    add(1, 1, PPR_END, 1, 3);
    if (_i == 2) {
        FAILS(solve_named(2, 1, (const char *[]){"up", "down"}), PPR_ERROR_NOT_FINITE,
              "state 'down' is not finite");
        return;
    }
    OK(solve(2, 1));
    ck_assert(values[0] == 4 && values[1] == 3 && policy[0] == 0 && policy[1] == 1);
}

START_TEST(a_trap_is_named) {
    add(0, 0, PPR_END, 1, 1);
    add(1, 0, 2, 1, -1);
    add(2, 0, 1, 1, (double[]){-1, 1, 2}[_i]);
    FAILS(solve(3, 1), PPR_ERROR_NOT_FINITE, "state 1 is not finite");
}

/* The gambler's ruin: from i of n, a fair game lasts i (n - i) steps and is won with chance i / n.
 */
START_TEST(a_long_random_walk_is_within_the_tolerance) {
    constexpr uint32_t N = 1000;
    for (uint32_t state = 1; state < N; state++) {
        add(state, 0, state, 1, -1);
        add(state, 1, state - 1, 0.5, _i == 0 ? 0 : -1e-3);
        add(state, 1, state + 1, 0.5, _i == 0 ? state == N - 1 : -1e-3);
    }
    OK(solve(N + 1, 1));
    for (uint32_t state = 1; state < N; state += 37) {
        NEAR(values[state], _i == 0 ? (double)state / N : -1e-3 * state * (N - state));
    }
}

/* Action 0 looks quicker, as it may jump ahead, but nearly always goes back to the start. */
START_TEST(a_policy_that_takes_for_ever_is_got_past) {
    for (uint32_t state = 0; state < 200; state++) {
        add(state, 0, 0, 0.9, -1);
        add(state, 0, state + 2, 0.1, -1);
        add(state, 1, state + 1, 1, -1);
    }
    OK(solve(202, 1));
    NEAR(values[0], -200);
    NEAR(values[150], -50);
}

/* Staying in state 0 pays. The way out is 100 slips in a row away, and can or cannot be shut. */
START_TEST(a_reward_that_goes_on_is_refused_however_far_the_way_out) {
    for (uint32_t state = 0; state < 100; state++) {
        add(state, 0, state + 1, 1, 0);
        add(state, 1, state > 0 ? state - 1 : 0, 0.9, state == 0);
        add(state, 1, state == 99 && _i == 0 ? state : state + 1, 0.1, 0);
    }
    FAILS(solve(101, 1), PPR_ERROR_NOT_FINITE, _i == 0 ? "for ever" : "all but never end");
}

START_TEST(steps_end_the_plan) {
    add(0, 0, 0, 1, 1);
    add(0, 1, PPR_END, 1, 2.5);
    ppr_domain *domain = make(1, _i == 0 ? 1 : 0.5, nullptr);
    DECLARE(ppr_plan_options, options);
    options.steps = 1;
    OK(ppr_domain_solve(ctx, domain, &options, values, q, policy));
    ck_assert(values[0] == 2.5 && q[0] == 1 && policy[0] == 1);
    options.steps = _i == 0 ? 10 : UINT64_MAX;
    OK(ppr_domain_solve(ctx, domain, &options, values, q, policy));
    NEAR(q[0], _i == 0 ? 11.5 : 2.25);
    OK(ppr_domain_evaluate(ctx, domain, &options, (double[]){1, 0}, values));
    NEAR(values[0], _i == 0 ? 10 : 2);
    FAILS(ppr_domain_evaluate(ctx, domain, &options, (double[]){0, 0}, values), PPR_ERROR_INVALID,
          "sum to 0,");
    ppr_domain_free(domain);
}

START_TEST(bad_arguments_are_named) {
    add(0, 0, 1, 1, 1);
    ppr_domain *domain = make(2, 0.5, (const char *[]){"home", "away"});
    FAILS(ppr_domain_evaluate(ctx, domain, nullptr, (double[]){0.5, 0.5, 0, 0}, values),
          PPR_ERROR_INVALID, "state 'home': the chances of its available actions sum to 0.5");
    FAILS(ppr_domain_evaluate(ctx, domain, nullptr, (double[]){NAN, 0, 0, 0}, values),
          PPR_ERROR_INVALID, "state 'home', action '0'");
    OK(ppr_domain_evaluate(ctx, domain, nullptr, (double[]){1, 0, NAN, NAN}, values));
    FAILS(ppr_domain_evaluate(ctx, domain, nullptr, nullptr, values), PPR_ERROR_INVALID, "NULL");
    FAILS(ppr_domain_solve(ctx, nullptr, nullptr, values, q, policy), PPR_ERROR_INVALID, "NULL");
    DECLARE(ppr_plan_options, options);
    options.tolerance = NAN;
    FAILS(ppr_domain_solve(ctx, domain, &options, values, q, policy), PPR_ERROR_INVALID,
          "tolerance");
    ppr_domain_free(domain);

    DECLARE(ppr_domain_options, live);
    live.states = live.actions = 2;
    OK(ppr_domain_new(ctx, &live, nullptr, &domain));
    FAILS(ppr_domain_solve(ctx, domain, nullptr, values, q, policy), PPR_ERROR_UNSUPPORTED,
          "table");
    ppr_domain_free(domain);
}

static ppr_status cancel(void *, const char *stage, uint64_t done, uint64_t total) {
    return strcmp(stage, "planning") == 0 && done > 0 && total == UINT64_MAX ? PPR_ERROR_CANCELLED
                                                                             : PPR_OK;
}

START_TEST(a_long_solve_can_be_cancelled) {
    add(0, 0, 0, 1, 1);
    ppr_domain *domain = make(MOST, 1, nullptr);
    DECLARE(ppr_context_options, settings);
    settings.progress = cancel;
    ppr_context *watched = nullptr;
    OK(ppr_context_new(&settings, &watched));
    DECLARE(ppr_plan_options, options);
    options.steps = UINT64_MAX;
    ck_assert_int_eq(ppr_domain_solve(watched, domain, &options, values, q, policy),
                     PPR_ERROR_CANCELLED);
    ppr_context_free(watched);
    ppr_domain_free(domain);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_ring_has_its_geometric_sum, 0, COUNT(discounts));
    tcase_add_loop_test(tests, with_no_rewards_all_is_zero, 0, 3);
    tcase_add_loop_test(tests, costs_in_any_unit_are_found, 0, 5);
    tcase_add_loop_test(tests, terminal_states_and_missing_actions_are_marked, 0, 3);
    tcase_add_loop_test(tests, rounding_does_not_break_a_tie, 0, 6);
    tcase_add_loop_test(tests, tiny_values_still_point_to_the_goal, 0, 3);
    tcase_add_test(tests, a_tied_loop_is_left);
    tcase_add_test(tests, a_free_loop_beats_a_costly_way_out);
    tcase_add_test(tests, a_fair_bet_is_worth_nothing);
    tcase_add_loop_test(tests, a_loop_of_mixed_sign_is_finite_unless_it_gains, 0, 3);
    tcase_add_loop_test(tests, a_trap_is_named, 0, 3);
    tcase_add_loop_test(tests, a_long_random_walk_is_within_the_tolerance, 0, 2);
    tcase_add_test(tests, a_policy_that_takes_for_ever_is_got_past);
    tcase_add_loop_test(tests, a_reward_that_goes_on_is_refused_however_far_the_way_out, 0, 2);
    tcase_add_loop_test(tests, steps_end_the_plan, 0, 2);
    tcase_add_test(tests, bad_arguments_are_named);
    tcase_add_test(tests, a_long_solve_can_be_cancelled);
}

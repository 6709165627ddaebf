/* The learner handle and Q-learning, against values worked out by hand. */
#include "support/worlds.h"

#include <math.h>

static ppr_learner *alone(const char *method, uint32_t actions) {
    ppr_tasks *none = blank_tasks(3, actions, 0.5);
    ppr_learner *learner = started_learner(none, method, NAN);
    ppr_tasks_free(none);
    return learner;
}

static double value(ppr_learner *learner, uint32_t state, uint32_t action) {
    double q[3];
    OK(ppr_learner_values(learner, state, q));
    return q[action];
}

static void check_chances(ppr_learner *learner, const uint8_t *mask, double a, double b, double c) {
    double chances[3];
    OK(ppr_learner_distribution(learner, 0, mask, chances));
    ck_assert_msg(fabs(chances[0] - a) + fabs(chances[1] - b) + fabs(chances[2] - c) < 1e-12,
                  "the chances are %g, %g, %g and not %g, %g, %g", chances[0], chances[1],
                  chances[2], a, b, c);
}

static ppr_status report(ppr_learner *learner, uint64_t id, uint32_t parts, double reward) {
    DECLARE(ppr_outcome, outcome);
    outcome.id = id;
    outcome.parts = parts;
    outcome.reward = reward;
    outcome.next_state = 2;
    return ppr_learner_observe(learner, &outcome);
}

START_TEST(a_cut_off_bootstraps_and_a_terminal_does_not) {
    ppr_learner *learner = alone("q:alpha=1", 2);
    teach(learner, 1, 0, 8, 2, PPR_CONTINUES);
    teach(learner, 0, 0, 1, 1, PPR_CUT_OFF);
    OK(ppr_learner_begin_episode(learner));
    teach(learner, 0, 1, 1, 1, PPR_TERMINAL);
    ck_assert_double_eq(value(learner, 0, 0), 1 + 0.5 * 8);
    ck_assert_double_eq(value(learner, 0, 1), 1);
    ck_assert(isnan(value(learner, 2, 0)));
    ppr_learner_free(learner);
}

static ppr_status chain(void *, ppr_context *, uint32_t state, uint32_t, ppr_successors *out) {
    return ppr_successors_add(out, state < 2 ? state + 1 : 2, 1, state == 0 ? 100 : 1);
}

/* The start is rich, so any value that leaked from it into an episode's last step would show. */
START_TEST(no_value_leaks_across_a_reset) {
    DECLARE(ppr_domain_options, options);
    options.states = 3;
    options.horizon = 3;
    options.actions = 1;
    options.discount = 0.5;
    DECLARE(ppr_model, model);
    model.successors = chain;
    ppr_domain *world = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    ppr_learner *learner = alone("q:alpha=1", 1);
    OK(ppr_learner_run(learner, world, 60, nullptr));
    ck_assert_double_eq_tol(value(learner, 2, 0), 2, 1e-9);
    ck_assert_double_eq_tol(value(learner, 0, 0), 101, 1e-9);
    ppr_learner_free(learner);
    ppr_domain_free(world);
}

START_TEST(ties_break_at_random_and_reasons_have_their_shares) {
    ppr_learner *learner = alone("q:epsilon=0.3", 3);
    teach(learner, 0, 2, -1, 1, PPR_CONTINUES);
    check_chances(learner, nullptr, 0.45, 0.45, 0.1);
    int drawn[3][3] = {};
    DECLARE(ppr_decision, decision);
    for (int i = 0; i < 20000; i++) {
        OK(ppr_learner_act(learner, 0, nullptr, &decision));
        drawn[decision.action][decision.reason]++;
    }
    for (int action = 0; action < 3; action++) {
        ck_assert_double_eq_tol(drawn[action][PPR_REASON_OWN], action < 2 ? 7000 : 0, 250);
        ck_assert_double_eq_tol(drawn[action][PPR_REASON_EXPLORATION], 2000, 160);
    }
    ck_assert_uint_eq(ppr_learner_pending(learner), 1024);
    ppr_learner_free(learner);
}

START_TEST(softmax_survives_large_values_and_respects_the_mask) {
    ppr_learner *learner = alone("q:alpha=1:epsilon=0:temperature=1", 3);
    teach(learner, 0, 0, 1e6, 1, PPR_CONTINUES);
    teach(learner, 0, 1, 1e6 + 1, 1, PPR_CONTINUES);
    teach(learner, 0, 2, 1e99, 1, PPR_CONTINUES);
    check_chances(learner, nullptr, 0, 0, 1);
    check_chances(learner, (uint8_t[]){1, 1, 0}, 1 / (1 + M_E), M_E / (1 + M_E), 0);
    ppr_learner_free(learner);
}

START_TEST(floor_ceiling_costs_and_budget_shape_the_chances) {
    ppr_learner *learner = alone("q:alpha=1:epsilon=0", 3);
    teach(learner, 0, 1, 5, 1, PPR_CONTINUES);
    DECLARE(ppr_learner_options, rules);
    rules.nudge_floor = 0.2;
    rules.nudge_ceiling = 0.8;
    rules.idle_action = 0;
    rules.budget = 2;
    OK(ppr_learner_configure(learner, &rules));
    check_chances(learner, nullptr, 0.2, 0.8, 0);
    check_chances(learner, (uint8_t[]){0, 1, 1}, 0, 1, 0);
    check_chances(learner, (uint8_t[]){1, 0, 0}, 1, 0, 0);
    rules.costs = (double[]){0, 6, 1};
    OK(ppr_learner_configure(learner, &rules));
    check_chances(learner, nullptr, 0.8, 0.1, 0.1);

    DECLARE(ppr_decision, decision);
    OK(ppr_learner_record(learner, 0, 2, &decision));
    ck_assert(isnan(decision.probability) && decision.reason == PPR_REASON_HUMAN);
    OK(ppr_learner_act(learner, 0, nullptr, &decision));
    ck_assert(decision.action == 0 && decision.probability == 1);
    ck_assert_int_eq(decision.reason, PPR_REASON_FORCED);
    FAILS(ppr_learner_act(learner, 0, (uint8_t[]){0, 1, 1}, &decision), PPR_ERROR_INVALID,
          "the budget is spent");
    OK(ppr_learner_begin_episode(learner));
    check_chances(learner, nullptr, 0.8, 0.1, 0.1);
    rules.nudge_floor = 0.9;
    FAILS(ppr_learner_configure(learner, &rules), PPR_ERROR_INVALID, "the floor 0.9");
    rules.idle_action = PPR_NONE;
    FAILS(ppr_learner_configure(learner, &rules), PPR_ERROR_INVALID, "needs the idle action");
    ppr_learner_free(learner);
}

START_TEST(outcomes_may_be_late_split_repeated_or_lost) {
    ppr_learner *learner = alone("q:alpha=1", 3);
    DECLARE(ppr_learner_options, rules);
    rules.window = 3;
    OK(ppr_learner_configure(learner, &rules));
    DECLARE(ppr_decision, decision);
    for (uint32_t action = 0; action < 3; action++) {
        OK(ppr_learner_record(learner, 0, action, &decision));
    }
    OK(ppr_learner_begin_episode(learner));
    OK(report(learner, 1, PPR_PART_NEXT_STATE | PPR_PART_ENDING, NAN));
    OK(report(learner, 3, PPR_PART_REWARD, 7));
    FAILS(report(learner, 3, PPR_PART_ALL, 9), PPR_ERROR_REPEATED, "decision 3");
    ck_assert(isnan(value(learner, 0, 2)));
    OK(report(learner, 3, PPR_PART_NEXT_STATE | PPR_PART_ENDING, NAN));
    FAILS(report(learner, 3, PPR_PART_REWARD, 9), PPR_ERROR_REPEATED, "already");
    FAILS(report(learner, 2, PPR_PART_ALL, NAN), PPR_ERROR_INVALID, "the reward is nan");
    FAILS(report(learner, 4, PPR_PART_ALL, 1), PPR_ERROR_INVALID, "no such decision");
    ck_assert_double_eq(value(learner, 0, 2), 7);
    ck_assert_uint_eq(ppr_learner_pending(learner), 2);
    rules.window = 2;
    FAILS(ppr_learner_configure(learner, &rules), PPR_ERROR_ORDER, "would drop");

    OK(ppr_learner_record(learner, 1, 0, &decision));
    FAILS(report(learner, 1, PPR_PART_REWARD, 5), PPR_ERROR_EXPIRED, "last 3 decisions");
    OK(report(learner, 2, PPR_PART_ALL, 4));
    ck_assert(value(learner, 0, 0) == 0 && value(learner, 0, 1) == 4);
    ppr_learner_free(learner);
}

static ppr_status scatter(void *, ppr_context *, uint32_t state, uint32_t action,
                          ppr_successors *out) {
    ppr_successors_add(out, (state + action) % 3, 0.7, action % 2);
    return ppr_successors_add(out, state == 2 ? PPR_END : state + 1, 0.3, 0);
}

/* A budget that is never reached changes nothing, but takes the general path. */
START_TEST(the_specialised_steps_give_the_same_bits_as_the_general) {
    DECLARE(ppr_domain_options, options);
    options.states = 3;
    options.actions = (uint32_t)_i;
    options.discount = 0.5;
    DECLARE(ppr_model, model);
    model.successors = scatter;
    ppr_domain *world = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    double seen[2][400];
    for (int general = 0; general < 2; general++) {
        ppr_learner *learner = alone("q", options.actions);
        DECLARE(ppr_learner_options, rules);
        rules.idle_action = 0;
        rules.budget -= (uint64_t)general;
        OK(ppr_learner_configure(learner, &rules));
        DECLARE(ppr_decision, decision);
        for (uint32_t step = 0; step < 200; step++) {
            OK(ppr_learner_act(learner, step % 3, nullptr, &decision));
            OK(report(learner, decision.id, PPR_PART_ALL, decision.action % 3 == 1));
            seen[general][step] = decision.probability + decision.action + 10 * decision.reason;
        }
        OK(ppr_learner_run(learner, world, 200, &seen[general][200]));
        ppr_learner_free(learner);
    }
    ck_assert_mem_eq(seen[0], seen[1], sizeof seen[0]);
    ppr_domain_free(world);
}

START_TEST(calls_out_of_order_say_what_to_do) {
    ppr_learner *learner = alone("q", 2);
    DECLARE(ppr_decision, decision);
    FAILS(ppr_learner_act(learner, 3, nullptr, &decision), PPR_ERROR_INVALID, "state 3 is out");
    FAILS(ppr_learner_act(learner, 0, nullptr, &(ppr_decision){}), PPR_ERROR_INVALID,
          "ppr_decision_init()");
    teach(learner, 0, 0, 1, PPR_END, PPR_CONTINUES);
    FAILS(ppr_learner_act(learner, 0, nullptr, &decision), PPR_ERROR_ORDER,
          "the episode has ended");
    ppr_learner_free(learner);
}

START_TEST(method_strings_are_read_strictly) {
    ppr_tasks *none = blank_tasks(1, 1, 0.5);
    ppr_library *library = nullptr;
    const char *cases[][2] = {
        {"qq", "there is no method 'qq'; there are "},
        {"", "there is no method ''"},
        {"q:alfa=1", "there is no parameter 'alfa'; q has alpha, epsilon"},
        {"q:alpha=2", "alpha must be a number from 0 to 1, not '2'"},
        {"q:alpha=", "not ''"},
        {"q:alpha", "needs '='"},
        {"q:alpha=1:alpha=1", "given twice"},
        {"q:temperature=inf", "not 'inf'"},
        {"ppr:height=1.5", "a whole number"},
        {"ppr:prune=maybe", "one of no,yes"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        FAILS(ppr_library_build(ctx, none, cases[i][0], &library), PPR_ERROR_INVALID, cases[i][1]);
    }
    OK(ppr_library_build(ctx, none, "q:epsilon=0.25", &library));
    ck_assert_str_eq(ppr_library_method(library), "q:alpha=0.1:epsilon=0.25:temperature=0");
    ppr_library_free(library);
    ppr_tasks_free(none);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_cut_off_bootstraps_and_a_terminal_does_not);
    tcase_add_test(tests, no_value_leaks_across_a_reset);
    tcase_add_test(tests, ties_break_at_random_and_reasons_have_their_shares);
    tcase_add_test(tests, softmax_survives_large_values_and_respects_the_mask);
    tcase_add_test(tests, floor_ceiling_costs_and_budget_shape_the_chances);
    tcase_add_test(tests, outcomes_may_be_late_split_repeated_or_lost);
    tcase_add_loop_test(tests, the_specialised_steps_give_the_same_bits_as_the_general, 1, 8);
    tcase_add_test(tests, calls_out_of_order_say_what_to_do);
    tcase_add_test(tests, method_strings_are_read_strictly);
}

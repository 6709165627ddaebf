/* Algorithms 3 to 5 of the Partial Policy Reuse paper, on cases small enough to do by hand. */
#include "support/worlds.h"

#include <math.h>

static void add_values(ppr_tasks *tasks, double kind, const double *q) {
    uint32_t task = 0;
    OK(ppr_tasks_add(tasks, nullptr, &kind, &task));
    OK(ppr_tasks_set_values(tasks, task, q));
}

static void add_policy(ppr_tasks *tasks, double kind, const uint32_t *policy) {
    uint32_t task = 0;
    OK(ppr_tasks_add(tasks, nullptr, &kind, &task));
    OK(ppr_tasks_set_policy(tasks, task, policy));
}

/* A bit for each action that an expert gives in `state`, over many episodes. */
static unsigned advised(ppr_tasks *tasks, const char *method, double kind, uint32_t state) {
    ppr_learner *learner = started_learner(tasks, method, kind);
    DECLARE(ppr_decision, decision);
    unsigned actions = 0;
    for (int episode = 0; episode < 200; episode++) {
        OK(ppr_learner_begin_episode(learner));
        OK(ppr_learner_act(learner, state, nullptr, &decision));
        actions |= decision.reason == PPR_REASON_EXPERT ? 1U << decision.action : 0;
    }
    ppr_learner_free(learner);
    return actions;
}

START_TEST(a_policy_joins_if_it_gains_more_than_theta) {
    ppr_tasks *tasks = blank_tasks(1, 4, 0.9);
    add_values(tasks, 0, (double[]){1, 0, 0, 0});
    add_values(tasks, 0, (double[]){1, 1.05, 0, 0});    /* 5% over the first. */
    add_values(tasks, 0, (double[]){-1, -2, -0.8, -3}); /* 20%, of a negative value. */
    add_values(tasks, 0, (double[]){0.9, 0, 1, 1.08});  /* 8% over the best kept. */
    ck_assert_uint_eq(advised(tasks, "ppr:height=0", 0, 0), 0b0101);
    ck_assert_uint_eq(advised(tasks, "ppr:height=0:theta=0.06", 0, 0), 0b1101);
    ck_assert_uint_eq(advised(tasks, "ppr:height=0:theta=0.5", 0, 0), 0b0001);
    ppr_tasks_free(tasks);
}

START_TEST(without_values_a_policy_joins_if_it_differs_enough) {
    ppr_tasks *tasks = blank_tasks(5, 3, 0.9);
    add_policy(tasks, 0, (uint32_t[]){0, 0, 0, 0, 0});
    add_policy(tasks, 0, (uint32_t[]){1, 0, 0, 0, 0});                      /* One in five. */
    add_policy(tasks, 0, (uint32_t[]){2, 0, PPR_NONE, PPR_NONE, PPR_NONE}); /* One in two. */
    ck_assert_uint_eq(advised(tasks, "ppr:height=0:theta=0.3", 0, 0), 0b101);
    ck_assert_uint_eq(advised(tasks, "ppr:height=0:theta=0.1", 0, 0), 0b111);
    ppr_tasks_free(tasks);
}

/* The kinds disagree in state 0 alone, and nobody knows state 2. */
static ppr_tasks *two_kinds(void) {
    ppr_tasks *tasks = blank_tasks(3, 2, 0.5);
    for (uint32_t person = 0; person < 8; person++) {
        add_policy(tasks, person % 2, (uint32_t[]){person % 2, 1, PPR_NONE});
    }
    return tasks;
}

START_TEST(features_pick_the_experts_unless_the_trees_are_cut) {
    ppr_tasks *tasks = two_kinds();
    ck_assert_uint_eq(advised(tasks, "ppr", 0, 0), 0b01);
    ck_assert_uint_eq(advised(tasks, "ppr", 1, 0), 0b10);
    ck_assert_uint_eq(advised(tasks, "ppr", NAN, 0), 0b11);
    ck_assert_uint_eq(advised(tasks, "ppr", 0, 2), 0);
    const char *methods[] = {"ppr:height=0", "ppr:group_height=0"};
    for (uint32_t i = 0; i < 2; i++) {
        ck_assert_uint_eq(advised(tasks, methods[i], 0, 0), 0b11);
        ppr_learner *learner = started_learner(tasks, methods[i], 0);
        const ppr_library *library = ppr_learner_library(learner);
        ck_assert_uint_eq(ppr_partitions_count(ppr_library_partitions(library)), i + 1);
        ppr_learner_free(learner);
    }
    ppr_learner *learner = started_learner(tasks, "ppr", 1);
    DECLARE(ppr_explanation, why);
    OK(ppr_learner_explain(learner, 0, &why));
    ck_assert(why.partition == 0 && why.group == 1);
    ppr_learner_free(learner);
    ppr_tasks_free(tasks);
}

START_TEST(at_height_0_every_source_is_a_candidate) {
    ppr_tasks *tasks = blank_tasks(1, 16, 0.9);
    for (uint32_t person = 0; person < 16; person++) {
        add_policy(tasks, person < 8, &person);
    }
    ck_assert_uint_eq(advised(tasks, "ppr:height=0", 0, 0), 0xFFFF);
    ppr_tasks_free(tasks);
}

START_TEST(phi_cools_by_one_percent_a_step_and_starts_afresh_each_episode) {
    ppr_tasks *tasks = two_kinds();
    ppr_learner *learner = started_learner(tasks, "ppr", 1);
    double chances[2];
    for (int step = 0; step < 20; step++) {
        OK(ppr_learner_distribution(learner, 0, nullptr, chances));
        ck_assert_double_eq_tol(chances[0], (1 - pow(0.99, step)) / 2, 1e-12);
        teach(learner, 1, 1, 0, 1, PPR_CONTINUES);
    }
    OK(ppr_learner_begin_episode(learner));
    OK(ppr_learner_distribution(learner, 0, nullptr, chances));
    ck_assert_double_eq(chances[1], 1);
    ppr_learner_free(learner);
    ppr_tasks_free(tasks);
}

/* The first episode earns 0.5 + 0.5 × 1, so its expert is drawn again with chance e/(e + 1). In the
 * second case the same return comes an episode late, when τ is 2; in the third, half is lost. */
START_TEST(experts_are_drawn_by_the_softmax_of_their_returns) {
    ppr_tasks *tasks = two_kinds();
    ppr_library *library = nullptr;
    OK(ppr_library_build(ctx, tasks, "ppr:height=0", &library));
    int again = 0;
    for (uint64_t seed = 0; seed < 4000; seed++) {
        ppr_learner *learner = nullptr;
        DECLARE(ppr_decision, first);
        DECLARE(ppr_decision, later);
        DECLARE(ppr_outcome, outcome);
        OK(ppr_learner_new(ctx, library, nullptr, seed, &learner));
        OK(ppr_learner_begin_episode(learner));
        OK(ppr_learner_act(learner, 0, nullptr, &first));
        OK(ppr_learner_act(learner, 1, nullptr, &later));
        if (_i == 1) {
            OK(ppr_learner_begin_episode(learner));
        }
        outcome.next_state = 1;
        for (outcome.id = 1; outcome.id <= (_i == 2 ? 1 : 2); outcome.id++) {
            outcome.reward = _i == 2 ? 1 / 1.5 : 0.5 * (double)outcome.id;
            OK(ppr_learner_observe(learner, &outcome));
        }
        OK(ppr_learner_begin_episode(learner));
        OK(ppr_learner_act(learner, 0, nullptr, &later));
        again += later.action == first.action;
        ppr_learner_free(learner);
    }
    ck_assert_double_eq_tol(again / 4000.0, 1 / (1 + exp(_i == 1 ? -2 : -1)), 0.022);
    ppr_library_free(library);
    ppr_tasks_free(tasks);
}

START_TEST(with_no_sources_it_is_q_learning) {
    ppr_tasks *none = blank_tasks(1, 2, 0.5);
    ppr_learner *learner = started_learner(none, "ppr", 0);
    uint32_t action = 0;
    OK(ppr_learner_advise(learner, 0, &action));
    ck_assert_uint_eq(action, PPR_NONE);
    teach(learner, 0, 1, 1, 0, PPR_CONTINUES);
    double chances[2];
    OK(ppr_learner_distribution(learner, 0, nullptr, chances));
    ck_assert_double_eq_tol(chances[1], 0.95, 1e-12);
    ppr_learner_free(learner);
    ppr_tasks_free(none);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_policy_joins_if_it_gains_more_than_theta);
    tcase_add_test(tests, without_values_a_policy_joins_if_it_differs_enough);
    tcase_add_test(tests, features_pick_the_experts_unless_the_trees_are_cut);
    tcase_add_test(tests, at_height_0_every_source_is_a_candidate);
    tcase_add_test(tests, phi_cools_by_one_percent_a_step_and_starts_afresh_each_episode);
    tcase_add_loop_test(tests, experts_are_drawn_by_the_softmax_of_their_returns, 0, 3);
    tcase_add_test(tests, with_no_sources_it_is_q_learning);
}

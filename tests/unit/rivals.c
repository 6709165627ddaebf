/* The rivals that reuse policies and values, on cases worked out by hand. */
#include "support/entrants.h"

#include <ppr/save.h>

#include <math.h>

static void add_policy(ppr_tasks *tasks, const double *features, uint32_t action) {
    uint32_t task = 0;
    OK(ppr_tasks_add(tasks, nullptr, features, &task));
    OK(ppr_tasks_set_policy(tasks, task, (uint32_t[]){action, action}));
}

static void add_values(ppr_tasks *tasks, const double *features, const double *q) {
    uint32_t task = 0;
    OK(ppr_tasks_add(tasks, nullptr, features, &task));
    OK(ppr_tasks_set_values(tasks, task, q));
}

START_TEST(pi_reuse_fades_from_the_old_policy_to_the_greedy_one) {
    ppr_tasks *sources = blank_tasks(2, 2, 0.5);
    add_policy(sources, nullptr, 0);
    ppr_learner *learner = started_learner(sources, "prq:psi=0.8:upsilon=0.5", NAN);
    teach(learner, 0, 1, 1, 1, PPR_CONTINUES);
    /* ψ is now 0.4: the old action by advice, or else by the half of ε = ψ that falls on it. */
    NEAR(chance_of(learner, 0, 0), 0.4 + 0.6 * 0.4 / 2);
    teach(learner, 1, 1, 0, 1, PPR_CONTINUES);
    NEAR(chance_of(learner, 0, 0), 0.2 + 0.8 * 0.2 / 2);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

/* The share of first episodes in which the policy that takes action 1 is drawn. */
static double share_of_odd_one(ppr_tasks *sources, const char *method) {
    ppr_learner *learner = started_learner(sources, method, NAN);
    double share = 0;
    for (int episode = 0; episode < 1000; episode++) {
        OK(ppr_learner_begin_episode(learner));
        share += chance_of(learner, 0, 1) / 1000;
    }
    ppr_learner_free(learner);
    return share;
}

START_TEST(plpr_keeps_only_policies_that_add_something) {
    ppr_tasks *sources = blank_tasks(2, 3, 0.5);
    /* Action 0 gains half as much over random on the second source as its own action does. */
    const double *tables[] = {(double[]){9, 0, 0, 9, 0, 0}, (double[]){6, 0, 7.5, 6, 0, 7.5},
                              (double[]){-9, -1, -9, -9, -1, -9}};
    for (size_t i = 0; i < COUNT(tables); i++) {
        add_values(sources, nullptr, tables[i]);
    }
    ck_assert_double_eq_tol(share_of_odd_one(sources, "prq"), 1.0 / 3, 0.06);
    ck_assert_double_eq_tol(share_of_odd_one(sources, "prq:plpr=yes:delta=0.45"), 0.5, 0.06);
    ck_assert_double_eq_tol(share_of_odd_one(sources, "prq:plpr=yes:delta=0.55"), 1.0 / 3, 0.06);
    ppr_tasks_free(sources);
}

/* The source's advice pays 0 and the other action 0.5, in episodes of one step. */
static double final_chance_of_advice(const char *method) {
    ppr_tasks *sources = blank_tasks(2, 2, 0.5);
    add_policy(sources, nullptr, 0);
    ppr_learner *learner = started_learner(sources, method, NAN);
    for (uint32_t episode = 0; episode < 200; episode++) {
        teach(learner, 0, episode % 2, episode % 2 * 0.5, PPR_END, PPR_TERMINAL);
        OK(ppr_learner_begin_episode(learner));
    }
    const double chance = chance_of(learner, 0, 0);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
    return chance;
}

START_TEST(shaping_can_change_the_optimum_unless_it_is_invariant) {
    /* Φ tends to −1 for the advised action, so the shaping tends to weight × scale. */
    NEAR(final_chance_of_advice("shaping:epsilon=0:prime=no:scale=1:weight=0.55"), 1);
    NEAR(final_chance_of_advice("shaping:epsilon=0:prime=no:scale=1:weight=0.45"), 0);
    NEAR(final_chance_of_advice("shaping:epsilon=0:weight=2.2"), 1);
    NEAR(final_chance_of_advice("shaping:epsilon=0:weight=1.8"), 0);
    NEAR(final_chance_of_advice("shaping:epsilon=0:weight=9:form=invariant:fade=999"), 1);
    NEAR(final_chance_of_advice("shaping:epsilon=0:weight=9:form=invariant"), 0);
}

START_TEST(shaping_reads_the_next_potential_after_its_update) {
    ppr_tasks *sources = blank_tasks(2, 2, 0.5);
    add_policy(sources, nullptr, 0);
    const char *method = "shaping:epsilon=0:prime=no:scale=1:weight=1:alpha=1:beta=1";
    /* A step that stays put takes Φ from 0 to −1, so the shaping is 0.5 × −1 − 0. */
    for (int side = -1; side <= 1; side += 2) {
        ppr_learner *learner = started_learner(sources, method, NAN);
        teach(learner, 0, 0, 0.5 + side * 0.01, 0, PPR_CONTINUES);
        NEAR(chance_of(learner, 0, 0), side > 0);
        ppr_learner_free(learner);
    }
    ppr_tasks_free(sources);
}

START_TEST(maxqinit_starts_from_the_largest_values) {
    ppr_tasks *sources = blank_tasks(2, 2, 0.5);
    add_values(sources, (double[]){0}, (double[]){-3, -8, -2, NAN});
    add_values(sources, (double[]){1}, (double[]){-5, -1, -6, NAN});
    ppr_learner *learner = started_learner(sources, "maxqinit:alpha=0.5", 0);
    ck_assert(isnan(value_of(learner, 0, 0)));
    teach(learner, 0, 0, -4, 1, PPR_CONTINUES);
    NEAR(value_of(learner, 0, 0), (-3 + (-4 + 0.5 * -2)) / 2);
    NEAR(value_of(learner, 0, 1), -1);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

/* Source i is worth 10^i, so a mean shows who took part. */
static double matched(ppr_tasks *sources, const char *method, double label, double number) {
    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    OK(ppr_library_build(ctx, sources, method, &library));
    OK(ppr_learner_new(ctx, library, (double[]){label, number}, 1, &learner));
    const double mean = value_of(learner, 0, 0);
    ppr_learner_free(learner);
    ppr_library_free(library);
    return mean;
}

START_TEST(matching_copes_with_numbers_gaps_and_strangers) {
    ppr_tasks *sources = ring_tasks(USUAL_RING, 0, 1);
    /* The numbers' deviation is 4.5. */
    const double features[][2] = {{0, 0}, {0, 2}, {0, 10}, {NAN, 10}, {1, NAN}};
    for (size_t i = 0; i < COUNT(features); i++) {
        add_values(sources, features[i], (double[RING_STATES * RING_ACTIONS]){pow(10, (double)i)});
    }
    const char *strict = "bpr:match=yes:neighbours=1";
    NEAR(matched(sources, "bpr", 0, 1), 11111 / 5.0);
    NEAR(matched(sources, strict, 0, 1), 11 / 2.0);
    NEAR(matched(sources, strict, 0, NAN), 111 / 3.0);
    NEAR(matched(sources, strict, NAN, NAN), 11111 / 5.0);
    NEAR(matched(sources, strict, 0, 14), 100);
    NEAR(matched(sources, strict, 1, 10), 11000 / 2.0);
    NEAR(matched(sources, "bpr:match=yes:neighbours=2", 0, 10), 1100 / 2.0);
    ppr_tasks_free(sources);
}

START_TEST(bpr_weighs_values_by_their_temporal_differences) {
    ppr_tasks *sources = blank_tasks(2, 2, 0.5);
    add_values(sources, nullptr, (double[]){3, 1, 2, 0});
    add_values(sources, nullptr, (double[]){1, 0, 0, 4});
    ppr_learner *learner = started_learner(sources, "bpr:temper=1:misfit=0", NAN);
    /* The errors are 1 + 1 − 3 and 1 + 2 − 1, and one error's likelihood is 1 / its size. */
    teach(learner, 0, 0, 1, 1, PPR_CUT_OFF);
    NEAR(value_of(learner, 0, 1), 2.0 / 3);
    OK(ppr_learner_begin_episode(learner));
    /* A terminal step looks no further: the errors are 2 − 3 and 2 − 1. */
    teach(learner, 0, 0, 2, 1, PPR_TERMINAL);
    NEAR(value_of(learner, 0, 1), 5.0 / 7);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

START_TEST(a_method_says_which_sources_it_cannot_use) {
    ppr_tasks *policies = blank_tasks(2, 2, 0.5);
    ppr_tasks *values = blank_tasks(2, 2, 0.5);
    add_policy(policies, nullptr, 0);
    add_values(values, nullptr, (double[]){1, 2, 3, 4});
    ppr_library *library = nullptr;
    const char *methods[] = {"pooled", "thompson", "bpr:signal=return", "bpr", "maxqinit"};
    for (size_t i = 0; i < COUNT(methods); i++) {
        FAILS(ppr_library_build(ctx, policies, methods[i], &library), PPR_ERROR_UNSUPPORTED,
              "these have only policies");
        if (i < 3) {
            FAILS(ppr_library_build(ctx, values, methods[i], &library), PPR_ERROR_UNSUPPORTED,
                  "a table of dynamics or a log, and these have only Q-values");
        }
    }
    FAILS(ppr_library_build(ctx, values, "bpr:signal=return:select=values", &library),
          PPR_ERROR_INVALID, "select must be");
    ppr_tasks_free(values);
    ppr_tasks_free(policies);
}

/* It moves in mid-episode, with a decision open, and must still know what it did. */
static void check_move(const entrant *who) {
    const bool fixed_by_counts = strcmp(who->method, "bpr") == 0 ||
                                 strcmp(who->method, "thompson") == 0 ||
                                 strncmp(who->method, "maxqinit", 8) == 0;
    ppr_learner *learner = entrant_learner(who, 1);
    ppr_learner *moved = nullptr;
    ppr_library *rebuilt = nullptr;
    DECLARE(ppr_decision, decision);
    WORKS(ppr_learner_run(learner, who->world, 20, nullptr));
    WORKS(ppr_learner_begin_episode(learner));
    WORKS(ppr_learner_act(learner, 0, nullptr, &decision));
    WORKS(ppr_library_build(ctx, who->sources, who->method, &rebuilt));
    WORKS(ppr_learner_move(learner, rebuilt, nullptr, &moved));
    const double before = value_of(learner, 0, 0);
    const double after = value_of(moved, 0, 0);
    HOLDS(!fixed_by_counts || isnan(before) || fabs(after - before) < 1e-6);
    WORKS(ppr_learner_act(moved, 1, nullptr, &decision));
    WORKS(ppr_learner_run(moved, who->world, 2, nullptr));
    ppr_library_free(rebuilt);
    ppr_learner_free(moved);
    ppr_learner_free(learner);
}

START_TEST(a_learner_moves_in_the_middle_of_an_episode) {
    for_each_entrant(USUAL_RING, check_move);
}

/* Every form of every rival, where the suite of saved files has each method's default. */
static void check_reload(const entrant *who) {
    static char bytes[1U << 17U];
    ppr_learner *unbroken = entrant_learner(who, 1);
    ppr_learner *reloaded = entrant_learner(who, 1);
    for (int episode = 0; episode < 12; episode++) {
        size_t length = 0;
        double returns[2];
        WORKS(ppr_learner_to_bytes(reloaded, bytes, sizeof bytes, &length));
        ppr_learner_free(reloaded);
        WORKS(ppr_learner_from_bytes(ctx, who->library, bytes, length, &reloaded));
        WORKS(ppr_learner_run(unbroken, who->world, 1, &returns[0]));
        WORKS(ppr_learner_run(reloaded, who->world, 1, &returns[1]));
        const double value = value_of(unbroken, 0, 0);
        HOLDS(returns[0] == returns[1] && (isnan(value) || value == value_of(reloaded, 0, 0)));
    }
    ppr_learner_free(reloaded);
    ppr_learner_free(unbroken);
}

START_TEST(every_form_keeps_all_it_knows_in_its_store) {
    for_each_entrant((ring_kind){_i == 0 ? 0.9 : 1, 0, 1}, check_reload);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, pi_reuse_fades_from_the_old_policy_to_the_greedy_one);
    tcase_add_test(tests, plpr_keeps_only_policies_that_add_something);
    tcase_add_test(tests, shaping_can_change_the_optimum_unless_it_is_invariant);
    tcase_add_test(tests, shaping_reads_the_next_potential_after_its_update);
    tcase_add_test(tests, maxqinit_starts_from_the_largest_values);
    tcase_add_test(tests, matching_copes_with_numbers_gaps_and_strangers);
    tcase_add_test(tests, bpr_weighs_values_by_their_temporal_differences);
    tcase_add_test(tests, a_method_says_which_sources_it_cannot_use);
    tcase_add_test(tests, a_learner_moves_in_the_middle_of_an_episode);
    tcase_add_loop_test(tests, every_form_keeps_all_it_knows_in_its_store, 0, 2);
}

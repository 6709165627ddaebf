/* The rivals that use models, on cases worked out by hand. */
#include "support/entrants.h"

#include <math.h>

/* In state 0, action 0 goes on to state 1 and action 1 ends. In state 1 each action ends. */
typedef struct choice {
    double rewards[2][2];
    double onwards; /* The chance that action 0 does go on. */
} choice;

static ppr_status choice_rows(void *user, ppr_context *, uint32_t state, uint32_t action,
                              ppr_successors *out) {
    const choice *task = user;
    const double onwards = state == 0 && action == 0 ? task->onwards : 0;
    ppr_successors_add(out, 1, onwards, task->rewards[state][action]);
    return ppr_successors_add(out, PPR_END, 1 - onwards, task->rewards[state][action]);
}

START_TEST(pooled_solves_the_average_model_and_not_the_average_values) {
    ppr_tasks *sources = blank_tasks(2, 2, 1);
    add_modelled(sources, 0, choice_rows, &(choice){{{0, 5}, {8, 0}}, 1});
    add_modelled(sources, 1, choice_rows, &(choice){{{0, 5}, {0, 12}}, 0.5});
    ppr_learner *learner = started_learner(sources, "pooled", 0);
    NEAR(value_of(learner, 0, 0), 0.75 * 6);
    NEAR(chance_of(learner, 0, 1), 1);
    ppr_learner_free(learner);
    learner = started_learner(sources, "pooled:match=yes:neighbours=1", 0);
    NEAR(value_of(learner, 0, 0), 8);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

START_TEST(bpr_recovers_from_what_a_source_called_impossible) {
    ppr_tasks *sources = blank_tasks(2, 2, 1);
    add_modelled(sources, 0, choice_rows, &(choice){{{0, 0}, {1, 0}}, 1});
    add_modelled(sources, 0, choice_rows, &(choice){{{0, 0}, {0, 1}}, 0});
    ppr_learner *learner = started_learner(sources, "bpr:temper=1:floor=0.01", NAN);
    teach(learner, 0, 0, 0, PPR_END, PPR_TERMINAL);
    NEAR(value_of(learner, 1, 0), 0.01 / 1.01);
    for (int i = 0; i < 2; i++) {
        OK(ppr_learner_begin_episode(learner));
        teach(learner, 0, 0, 0, 1, PPR_CONTINUES);
        teach(learner, 0, 1, 7, 0, PPR_CONTINUES); /* No source allows for this at all. */
    }
    NEAR(value_of(learner, 1, 0), 1 / 1.01);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

START_TEST(each_form_of_bpr_finds_the_source_that_is_the_target) {
    static const char *const forms[] = {"signal=step",   "select=utility",
                                        "select=sample", "select=improvement",
                                        "signal=return", "signal=return:select=sample"};
    ppr_tasks *sources = blank_tasks(2, 2, 1);
    add_modelled(sources, 0, choice_rows, &(choice){{{0, 5}, {1, 0}}, 1});
    add_modelled(sources, 0, choice_rows, &(choice){{{0, 4}, {6, 0}}, 1});
    add_modelled(sources, 0, choice_rows, &(choice){{{0, -1}, {0, 2}}, 1});
    ppr_domain *world = nullptr;
    OK(ppr_tasks_model(sources, 2, &world));
    ppr_learner *learner = started_learner(sources, format("bpr:%s", forms[_i]), NAN);
    double returns[3];
    OK(ppr_learner_run(learner, world, 40, nullptr));
    OK(ppr_learner_run(learner, world, COUNT(returns), returns));
    NEAR(returns[0] + returns[1] + returns[2], 6);
    ppr_learner_free(learner);
    ppr_domain_free(world);
    ppr_tasks_free(sources);
}

/* Two sources want opposite ends of a corridor. The weighted values peak short of either end. */
static ppr_status corridor(void *user, ppr_context *, uint32_t cell, uint32_t action,
                           ppr_successors *out) {
    const uint32_t next = action == 0 ? (cell + 6) % 7 : action == 1 ? (cell + 1) % 7 : cell;
    const bool walled = (cell == 3 && next == 4) || (cell == 4 && next == 3);
    const bool arrives = !walled && next == *(uint32_t *)user;
    return ppr_successors_add(out,
                              arrives  ? PPR_END
                              : walled ? cell
                                       : next,
                              1,
                              arrives       ? 0
                              : action == 2 ? -0.9
                                            : -1);
}

START_TEST(bpr_leaves_a_false_peak_of_the_weighted_values) {
    ppr_tasks *sources = blank_tasks(7, 3, 0.99);
    add_modelled(sources, 0, corridor, &(uint32_t){3});
    add_modelled(sources, 0, corridor, &(uint32_t){4});
    for (int unstick = 0; unstick < 2; unstick++) {
        ppr_learner *learner = started_learner(sources, unstick ? "bpr" : "bpr:unstick=no", NAN);
        NEAR(chance_of(learner, 0, 2), 1);
        teach(learner, 0, 2, -0.9, 0, PPR_CONTINUES);
        NEAR(chance_of(learner, 0, 2), !unstick);
        ppr_learner_free(learner);
    }
    ppr_tasks_free(sources);
}

START_TEST(thompson_regresses_on_features_and_updates_as_a_gaussian) {
    ppr_tasks *sources = blank_tasks(2, 2, 1);
    for (int i = 0; i < 40; i++) {
        /* One reward follows the feature. The other is 9 or 11, whatever the feature. */
        add_modelled(sources, i % 2, choice_rows, &(choice){{{0, 0}, {i % 2 * 6, 9 + (i & 2)}}, 1});
    }
    ppr_learner *learner = started_learner(sources, "thompson:noise=1", 1);
    ck_assert_double_eq_tol(value_of(learner, 1, 0), 6, 0.01);
    NEAR(value_of(learner, 1, 1), 10);
    teach(learner, 1, 1, 12, PPR_END, PPR_TERMINAL);
    /* The mean squared error of predicting each source from the other 39. */
    const double variance = (40.0 / 39) * (40.0 / 39);
    NEAR(value_of(learner, 0, 0), 10 + 2 * variance / (variance + 1));
    ppr_learner_free(learner);
    learner = started_learner(sources, "thompson", NAN);
    NEAR(value_of(learner, 1, 0), 3);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

START_TEST(thompson_takes_an_action_as_often_as_it_is_likely_to_be_best) {
    ppr_tasks *sources = blank_tasks(2, 2, 1);
    for (int i = 0; i < 40; i++) {
        add_modelled(sources, 0, choice_rows, &(choice){{{0, 0}, {40.0 / 39, i % 2 * 2 - 1}}, 1});
    }
    ppr_learner *learner = started_learner(sources, "thompson:spread=1", 0);
    double share = 0;
    for (int episode = 0; episode < 4000; episode++) {
        OK(ppr_learner_begin_episode(learner));
        share += chance_of(learner, 1, 1) / 4000;
    }
    ck_assert_double_eq_tol(share, 0.1587, 0.02); /* One deviation behind. */
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

static ppr_tasks *no_sources(uint32_t states, double discount, uint64_t horizon) {
    DECLARE(ppr_domain_options, options);
    options.states = states;
    options.actions = 2;
    options.discount = discount;
    options.horizon = horizon;
    ppr_domain *domain = nullptr;
    ppr_tasks *tasks = nullptr;
    OK(ppr_domain_new(ctx, &options, nullptr, &domain));
    OK(ppr_tasks_new(ctx, domain, nullptr, &tasks));
    ppr_domain_free(domain);
    return tasks;
}

START_TEST(rmax_is_as_optimistic_as_discount_horizon_and_sign_allow) {
    static const struct {
        double discount, rmax, optimism;
    } cases[] = {{0.9, 2, 20}, {0, 2, 2}, {1, 2, 14}, {0.9, -2, -2}, {1, -2, -2}, {0.9, 0, 0}};
    ppr_tasks *none = no_sources(2, cases[_i].discount, 7);
    ppr_learner *learner = started_learner(none, format("rmax:m=2:rmax=%g", cases[_i].rmax), NAN);
    for (int tries = 0; tries < 2; tries++) {
        NEAR(value_of(learner, 0, 0), cases[_i].optimism);
        OK(ppr_learner_begin_episode(learner));
        teach(learner, 0, 0, -5 + 2 * tries, 1, PPR_CUT_OFF);
    }
    NEAR(value_of(learner, 0, 0), -4 + cases[_i].discount * cases[_i].optimism);
    ppr_learner_free(learner);
    ppr_tasks_free(none);
}

/* A lock of eight places: action 1 moves on, and the last move pays well. Action 0 pays a little
 * at once, and goes back. The task's offset is added to every reward. */
static ppr_status lock(void *user, ppr_context *, uint32_t place, uint32_t action,
                       ppr_successors *out) {
    const double reward = action == 0 ? 1 : place == 7 ? 100 : 0;
    return ppr_successors_add(out, action == 0 ? 0 : (place + 1) % 8, 1, reward + *(double *)user);
}

START_TEST(rmax_opens_a_lock_whatever_the_sign_and_the_discount) {
    const double discount = _i % 2 == 0 ? 0.95 : 1;
    double offset = (double[]){0, -200, 1e6}[_i / 2];
    ppr_tasks *target = no_sources(8, discount, 16);
    add_modelled(target, NAN, lock, &offset);
    ppr_domain *world = nullptr;
    OK(ppr_tasks_model(target, 0, &world));
    ppr_learner *learner = started_learner(target, "rmax", NAN);
    double returns[20];
    OK(ppr_learner_run(learner, world, COUNT(returns), returns));
    double best = 0;
    for (int step = 0; step < 16; step++) {
        best += pow(discount, step) * (offset + (step % 8 == 7 ? 100 : 0));
    }
    ck_assert_double_eq_tol(returns[19], best, 1e-6);
    ppr_learner_free(learner);
    ppr_domain_free(world);
    ppr_tasks_free(target);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, pooled_solves_the_average_model_and_not_the_average_values);
    tcase_add_test(tests, bpr_recovers_from_what_a_source_called_impossible);
    tcase_add_loop_test(tests, each_form_of_bpr_finds_the_source_that_is_the_target, 0, 6);
    tcase_add_test(tests, bpr_leaves_a_false_peak_of_the_weighted_values);
    tcase_add_test(tests, thompson_regresses_on_features_and_updates_as_a_gaussian);
    tcase_add_test(tests, thompson_takes_an_action_as_often_as_it_is_likely_to_be_best);
    tcase_add_loop_test(tests, rmax_is_as_optimistic_as_discount_horizon_and_sign_allow, 0, 6);
    tcase_add_loop_test(tests, rmax_opens_a_lock_whatever_the_sign_and_the_discount, 0, 6);
}

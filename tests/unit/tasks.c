#include "support/worlds.h"

#include <math.h>

enum { WAIT, NUDGE };

static void log_step(ppr_tasks *tasks, uint32_t task, uint32_t state, uint32_t action,
                     double reward, uint32_t next) {
    DECLARE(ppr_log, log);
    log.rows = 1;
    log.state = &state;
    log.action = &action;
    log.reward = &reward;
    log.next_state = &next;
    OK(ppr_tasks_add_log(tasks, task, &log));
}

static uint32_t add_person(ppr_tasks *tasks, double kind) {
    uint32_t task = 0;
    OK(ppr_tasks_add(tasks, nullptr, &kind, &task));
    return task;
}

static uint32_t vote(ppr_tasks *tasks, uint32_t task, uint32_t state) {
    const uint32_t *policy = nullptr;
    OK(ppr_tasks_policy(tasks, task, &policy));
    return policy[state];
}

/* People of two kinds wander over four states. `chances` is by kind and action. */
static ppr_tasks *trial(uint64_t seed, uint32_t people, uint32_t rows, double chances[2][2]) {
    ppr_tasks *tasks = blank_tasks(4, 2, 0.5);
    ppr_random *random = nullptr;
    OK(ppr_random_new(ctx, seed, &random));
    for (uint32_t person = 0; person < people; person++) {
        add_person(tasks, person % 2);
        uint32_t state = 0;
        for (uint32_t row = 0; row < rows; row++) {
            const uint32_t action = ppr_random_below(random, 2);
            const uint32_t next = ppr_random_below(random, 4);
            log_step(tasks, person, state, action,
                     ppr_random_uniform(random) < chances[person % 2][action], next);
            state = next;
        }
    }
    ppr_random_free(random);
    return tasks;
}

static void check_advice(ppr_tasks *tasks, const char *method, double kind, uint32_t wanted) {
    ppr_learner *learner = started_learner(tasks, method, kind);
    for (uint32_t state = 0; state < 4; state++) {
        uint32_t action = PPR_NONE;
        OK(ppr_learner_advise(learner, state, &action));
        ck_assert_msg(action == wanted, "%s advises %u in state %u",
                      method ? method : "the default", action, state);
    }
    ppr_learner_free(learner);
}

/* Most people here never see a reward in a given state, so their raw best action is a tie. */
START_TEST(where_nudging_helps_everyone_a_little_the_advice_is_to_nudge) {
    ppr_tasks *tasks = trial((uint64_t)_i, 300, 30, (double[2][2]){{0.03, 0.07}, {0.03, 0.07}});
    for (uint32_t kind = 0; kind < 2; kind++) {
        check_advice(tasks, "ppr", kind, NUDGE);
        check_advice(tasks, nullptr, kind, NUDGE);
    }
    ppr_tasks_free(tasks);
}

START_TEST(shrinkage_keeps_real_differences_between_people) {
    ppr_tasks *tasks = trial((uint64_t)_i, 40, 200, (double[2][2]){{0.2, 0.8}, {0.6, 0.2}});
    check_advice(tasks, "ppr", 0, NUDGE);
    check_advice(tasks, "ppr", 1, WAIT);
    check_advice(tasks, nullptr, 0, NUDGE);
    check_advice(tasks, nullptr, 1, WAIT);
    ppr_tasks_free(tasks);
}

/* Simpson's paradox: a nudge adds 1 for everyone, but the idle were nudged most. */
START_TEST(actions_are_compared_within_people) {
    ppr_tasks *tasks = blank_tasks(1, 2, 0);
    for (uint32_t person = 0; person < 20; person++) {
        const bool active = person % 2 == 1;
        add_person(tasks, NAN);
        for (uint32_t row = 0; row < 40; row++) {
            const uint32_t action = (row % 5 == 0) == active ? NUDGE : WAIT;
            log_step(tasks, person, 0, action, (active ? 4 : 0) + action + 0.1 * (row % 3), 0);
        }
    }
    for (uint32_t person = 0; person < 20; person++) {
        ck_assert_uint_eq(vote(tasks, person, 0), NUDGE);
    }
    ppr_tasks_free(tasks);
}

START_TEST(a_log_votes_only_where_it_compared_actions) {
    ppr_tasks *tasks = blank_tasks(4, 2, 0);
    for (uint32_t person = 0; person < 2; person++) {
        add_person(tasks, 0);
        log_step(tasks, person, 0, WAIT, 0, PPR_NONE);
        log_step(tasks, person, 0, NUDGE, 1, PPR_NONE);
        log_step(tasks, person, 1, WAIT, 2, PPR_NONE);
        log_step(tasks, person, 1, NUDGE, 2, PPR_NONE);
        log_step(tasks, person, 2, person, person, PPR_NONE);
    }
    log_step(tasks, 1, 3, NUDGE, 1, PPR_NONE);
    ck_assert_uint_eq(vote(tasks, 0, 0), NUDGE);
    ck_assert_uint_eq(vote(tasks, 0, 1), PPR_NONE); /* A tie. */
    ck_assert_uint_eq(vote(tasks, 0, 2), PPR_NONE); /* One action tried. */
    ck_assert_uint_eq(vote(tasks, 0, 3), PPR_NONE); /* Never seen. */
    const double *q = nullptr;
    OK(ppr_tasks_values(tasks, 0, &q));
    ck_assert(q[1] == 1 && isnan(q[6]) && isnan(q[7]));
    ppr_tasks_free(tasks);
}

START_TEST(missing_rewards_are_not_zeros) {
    ppr_tasks *tasks = blank_tasks(1, 2, 0);
    add_person(tasks, 0);
    const double rewards[] = {2, NAN, 4, NAN, 9};
    for (size_t i = 0; i < COUNT(rewards); i++) {
        log_step(tasks, 0, 0, NUDGE, rewards[i], i < 4 ? 0 : PPR_END);
    }
    const ppr_experience *counts = nullptr;
    OK(ppr_tasks_experience(tasks, 0, &counts));
    DECLARE(ppr_tally, tally);
    OK(ppr_experience_tally(ctx, counts, ppr_experience_find(counts, 0, NUDGE), &tally));
    ck_assert(tally.rewards == 3 && tally.moves == 5);
    ck_assert_double_eq_tol(tally.mean, 5, 1e-12);
    ck_assert_double_eq_tol(tally.squares, 9 + 1 + 16, 1e-12);
    uint32_t next[2];
    uint8_t terminal[2];
    uint64_t times[2];
    double mean[2];
    OK(ppr_experience_successors(ctx, counts, 0, next, terminal, times, mean, 2, nullptr));
    ck_assert(next[0] == PPR_END && terminal[0] && times[0] == 1 && mean[0] == 9);
    ck_assert(next[1] == 0 && !terminal[1] && times[1] == 4 && mean[1] == 3);
    ck_assert_uint_eq(ppr_experience_find(counts, 0, WAIT), PPR_NONE);
    ppr_tasks_free(tasks);
}

START_TEST(values_vote_unless_unknown_or_all_alike) {
    ppr_tasks *tasks = blank_tasks(4, 3, 0.9);
    add_person(tasks, 0);
    OK(ppr_tasks_set_values(tasks, 0,
                            (double[]){-3, -1, -2, NAN, NAN, NAN, 0, 0, 0, 0, 0.3, 0.1 + 0.2}));
    const uint32_t wanted[] = {1, PPR_NONE, PPR_NONE, 1};
    for (uint32_t state = 0; state < 4; state++) {
        ck_assert_uint_eq(vote(tasks, 0, state), wanted[state]);
    }
    ppr_tasks_free(tasks);
}

START_TEST(bad_knowledge_is_named_and_changes_nothing) {
    ppr_tasks *tasks = blank_tasks(2, 2, 0.9);
    OK(ppr_tasks_add(tasks, "p1", nullptr, nullptr));
    FAILS(ppr_tasks_add(tasks, "p1", nullptr, nullptr), PPR_ERROR_INVALID, "'p1' is given twice");
    FAILS(ppr_tasks_add(tasks, "p2", (double[]){5}, nullptr), PPR_ERROR_INVALID,
          "task 'p2': kind is 5");
    FAILS(ppr_tasks_set_policy(tasks, 0, (uint32_t[]){0, 2}), PPR_ERROR_INVALID,
          "task 'p1', state 1: action 2 is out of range");
    FAILS(ppr_tasks_set_values(tasks, 0, (double[]){0, 0, INFINITY, 0}), PPR_ERROR_INVALID,
          "state 1, action '0'");
    FAILS(ppr_tasks_set_policy(tasks, 1, (uint32_t[]){0, 0}), PPR_ERROR_INVALID, "task 1 is out");
    ppr_domain *other = blank_domain(3, 2, 0.9);
    FAILS(ppr_tasks_set_model(tasks, 0, other), PPR_ERROR_MISMATCH, "2 states");
    ppr_domain_free(other);
    DECLARE(ppr_log, log);
    log.rows = 2;
    log.state = log.action = (uint32_t[]){0, 1};
    log.reward = (double[]){0, 0};
    log.next_state = (uint32_t[]){0, 7};
    FAILS(ppr_tasks_add_log(tasks, 0, &log), PPR_ERROR_INVALID, "task 'p1': row 1: next state 7");
    ck_assert(ppr_tasks_count(tasks) == 1 && ppr_tasks_knowledge(tasks, 0) == 0);
    ppr_tasks *reduced = nullptr;
    FAILS(ppr_tasks_reduce(tasks, PPR_KNOWS_LOG, 5, 1, &reduced), PPR_ERROR_UNSUPPORTED,
          "task 'p1' has no model");
    ppr_tasks_free(tasks);
}

START_TEST(long_logs_recover_the_models_that_made_them) {
    ppr_tasks *people = nullptr;
    ppr_tasks *logged = nullptr;
    OK(ppr_grid_ctp_new(ctx, "GSP\n", PPR_NONE, 16, 3, &people));
    OK(ppr_tasks_reduce(people, PPR_KNOWS_LOG, 1500, 1, &logged));
    ck_assert_int_eq(ppr_domain_dynamics(ppr_tasks_domain(logged)), PPR_DYNAMICS_UNKNOWN);
    for (uint32_t task = 0; task < 16; task++) {
        const double *exact = nullptr;
        const double *estimated = nullptr;
        ck_assert_uint_eq(ppr_tasks_knowledge(logged, task), PPR_KNOWS_LOG);
        OK(ppr_tasks_values(people, task, &exact));
        OK(ppr_tasks_values(logged, task, &estimated));
        for (uint32_t pair = 4; pair < 8; pair++) {
            ck_assert_double_eq_tol(estimated[pair], exact[pair], 0.06);
        }
    }
    ppr_tasks *some = nullptr;
    OK(ppr_tasks_select(logged, (uint32_t[]){5, 2}, 2, &some));
    DECLARE(ppr_log, copy);
    DECLARE(ppr_log, original);
    OK(ppr_tasks_log(some, 1, &copy));
    OK(ppr_tasks_log(logged, 2, &original));
    ck_assert_str_eq(ppr_tasks_name(some, 1), "#2");
    ck_assert(copy.rows == original.rows && copy.probability[0] == 0.25);
    ck_assert_mem_eq(copy.action, original.action, copy.rows * sizeof *copy.action);
    ppr_tasks_free(some);
    ppr_tasks_free(logged);
    ppr_tasks_free(people);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, where_nudging_helps_everyone_a_little_the_advice_is_to_nudge, 0, 20);
    tcase_add_loop_test(tests, shrinkage_keeps_real_differences_between_people, 0, 5);
    tcase_add_test(tests, actions_are_compared_within_people);
    tcase_add_test(tests, a_log_votes_only_where_it_compared_actions);
    tcase_add_test(tests, missing_rewards_are_not_zeros);
    tcase_add_test(tests, values_vote_unless_unknown_or_all_alike);
    tcase_add_test(tests, bad_knowledge_is_named_and_changes_nothing);
    tcase_add_test(tests, long_logs_recover_the_models_that_made_them);
}

/* The Jensen-Shannon distance and the task difference. */
#include "support/taxis.h"
#include "support/worlds.h"

#include <ppr/similarity.h>

#include <math.h>

/* State 0 has one action, which leads to 1 with this chance and else to 2. */
static ppr_domain *fork_world(double chance, double reward) {
    DECLARE(ppr_domain_options, options);
    DECLARE(ppr_model, model);
    options.states = 3;
    options.actions = 1;
    model.rows = 4;
    model.state = (uint32_t[]){0, 0, 1, 2};
    model.action = (uint32_t[]){0, 0, 0, 0};
    model.next_state = (uint32_t[]){1, 2, 0, PPR_END};
    model.probability = (double[]){chance, 1 - chance, 1, 1};
    model.reward = (double[]){0, 0, reward, 0};
    ppr_domain *world = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    return world;
}

static double entropy(double p) {
    return p > 0 && p < 1 ? -p * log2(p) - (1 - p) * log2(1 - p) : 0;
}

START_TEST(a_distance_is_the_root_of_the_entropy_gained_by_mixing) {
    static const double cases[][2] = {{0.5, 0.9}, {0, 1}, {1, 0.5}, {0.3, 0.3}, {0.3, 0.300001}};
    const double p = cases[_i][0];
    const double q = cases[_i][1];
    ppr_domain *source = fork_world(p, 1);
    ppr_domain *target = fork_world(q, 2);
    DECLARE(ppr_similarity, found);
    DECLARE(ppr_similarity_options, options);
    double distances[3];
    OK(ppr_similarity_of_models(ctx, source, target, nullptr, distances, &found));
    const double expected = sqrt(entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2);
    ck_assert_double_eq_tol(distances[0], expected, 1e-9);
    ck_assert(distances[1] == 0 && distances[2] == 0);
    ck_assert(found.delta == (p != q) && found.reward_delta == 1 && found.compared == 3);
    options.threshold = 0.5;
    OK(ppr_similarity_of_models(ctx, source, target, &options, nullptr, &found));
    ck_assert_uint_eq(found.delta, expected > 0.5);
    ppr_domain_free(target);
    ppr_domain_free(source);
}

/* A wall changes one move on each side, in each of 20 layers. With slipping it changes three, but
 * two walls of one cell share some. */
START_TEST(delta_is_symmetric_and_counts_the_pairs_that_changed) {
    static double there[3000];
    static double back[3000];
    const uint32_t walls = _i == 0 ? 7 : 1;
    ppr_domain *source = taxi_world(PPR_TAXI_CLASSIC, 0.2 * _i, 0, 0);
    ppr_domain *copy = taxi_world(PPR_TAXI_CLASSIC, 0.2 * _i, 0, 1);
    ppr_domain *target = taxi_world(PPR_TAXI_CLASSIC, 0.2 * _i, walls, 2);
    DECLARE(ppr_similarity, found);
    OK(ppr_similarity_of_models(ctx, source, copy, nullptr, nullptr, &found));
    ck_assert(found.delta == 0 && found.reward_delta == 0 && found.coverage == 1);
    OK(ppr_similarity_of_models(ctx, source, target, nullptr, there, &found));
    ck_assert_uint_eq(found.delta, _i == 0 ? 7 * 40 : 120);
    ck_assert_uint_eq(found.reward_delta, 0);
    OK(ppr_similarity_of_models(ctx, target, source, nullptr, back, &found));
    ck_assert_uint_eq(found.delta, _i == 0 ? 7 * 40 : 120);
    for (size_t pair = 0; pair < COUNT(there); pair++) {
        ck_assert_double_eq(there[pair], back[pair]);
    }
    ppr_domain_free(target);
    ppr_domain_free(copy);
    ppr_domain_free(source);
}

START_TEST(a_pair_that_one_task_lacks_is_as_far_as_can_be) {
    ppr_domain *source = fork_world(0.5, 0);
    ppr_domain *target = nullptr;
    DECLARE(ppr_model, changes);
    changes.terminals = 1;
    changes.terminal = (uint32_t[]){1};
    OK(ppr_domain_vary(ctx, source, &changes, &target));
    DECLARE(ppr_similarity, found);
    double distances[3];
    OK(ppr_similarity_of_models(ctx, source, target, nullptr, distances, &found));
    ck_assert(found.delta == 1 && distances[1] == 1);
    OK(ppr_similarity_of_models(ctx, target, target, nullptr, distances, &found));
    ck_assert(found.delta == 0 && found.compared == 2 && isnan(distances[1]));
    ppr_domain_free(target);
    ppr_domain_free(source);
}

static ppr_similarity estimate(const ppr_domain *source, uint32_t walls, uint64_t episodes,
                               uint64_t least_visits) {
    ppr_tasks *targets = nullptr;
    ppr_tasks *logged = nullptr;
    const ppr_experience *seen = nullptr;
    OK(ppr_taxi_new(ctx, PPR_TAXI_CLASSIC, 0.2, walls, 1, 2, &targets));
    OK(ppr_tasks_reduce(targets, PPR_KNOWS_LOG, episodes, 1, &logged));
    OK(ppr_tasks_experience(logged, 0, &seen));
    DECLARE(ppr_similarity_options, options);
    DECLARE(ppr_similarity, found);
    options.least_visits = least_visits;
    OK(ppr_similarity_of_experience(ctx, source, seen, &options, nullptr, &found));
    ppr_tasks_free(logged);
    ppr_tasks_free(targets);
    return found;
}

START_TEST(an_estimate_allows_for_slipping_and_finds_a_wall) {
    ppr_domain *source = taxi_world(PPR_TAXI_CLASSIC, 0.2, 0, 0);
    const ppr_similarity few = estimate(source, 0, 10, 1);
    const ppr_similarity many = estimate(source, 0, 1000, 1);
    ck_assert(few.delta <= 1 && many.delta <= 3 && many.reward_delta == 0);
    ck_assert_double_eq(few.coverage, (double)few.compared / 3000);
    ck_assert_uint_lt(estimate(source, 0, 10, 5).compared, few.compared / 2);
    /* No episode has the passenger waiting at the destination: that is 4 layers of 20. */
    ck_assert_double_eq_tol(many.coverage, 0.8, 1e-12);
    ck_assert_double_eq_tol((double)estimate(source, 1, 1000, 1).delta, 0.8 * 120, 15);
    ppr_domain_free(source);
}

START_TEST(an_estimate_allows_for_noisy_rewards) {
    enum { STEPS = 400 };
    uint32_t states[STEPS];
    uint32_t zeros[STEPS] = {};
    double rewards[STEPS];
    ppr_random *random = nullptr;
    OK(ppr_random_new(ctx, 1, &random));
    for (uint32_t i = 0; i < STEPS; i++) {
        states[i] = 1;
        rewards[i] = 1 + 0.5 * _i + ppr_random_normal(random);
    }
    ppr_domain *source = fork_world(0.5, 1);
    ppr_tasks *tasks = blank_tasks(3, 1, 0.95);
    const ppr_experience *seen = nullptr;
    const ppr_log log = {.size = sizeof log,
                         .rows = STEPS,
                         .state = states,
                         .action = zeros,
                         .reward = rewards,
                         .next_state = zeros};
    OK(ppr_tasks_add(tasks, nullptr, nullptr, nullptr));
    OK(ppr_tasks_add_log(tasks, 0, &log));
    OK(ppr_tasks_experience(tasks, 0, &seen));
    DECLARE(ppr_similarity, found);
    double distances[3];
    OK(ppr_similarity_of_experience(ctx, source, seen, nullptr, distances, &found));
    ck_assert(found.delta == 0 && found.reward_delta == (uint64_t)_i && found.compared == 1);
    ck_assert(isnan(distances[0]) && distances[1] == 0);
    ppr_tasks_free(tasks);
    ppr_domain_free(source);
    ppr_random_free(random);
}

START_TEST(tasks_that_cannot_be_compared_are_refused) {
    ppr_domain *small = fork_world(0.5, 0);
    ppr_domain *blank = blank_domain(3, 1, 0.95);
    ppr_tasks *taxis = nullptr;
    ppr_tasks *logged = nullptr;
    const ppr_experience *seen = nullptr;
    OK(ppr_taxi_new(ctx, PPR_TAXI_CLASSIC, 0, 0, 1, 0, &taxis));
    OK(ppr_tasks_reduce(taxis, PPR_KNOWS_LOG, 1, 1, &logged));
    OK(ppr_tasks_experience(logged, 0, &seen));
    DECLARE(ppr_similarity, found);
    DECLARE(ppr_similarity_options, options);
    FAILS(ppr_similarity_of_models(ctx, small, blank, nullptr, nullptr, &found),
          PPR_ERROR_UNSUPPORTED, "the target");
    FAILS(ppr_similarity_of_models(ctx, small, ppr_tasks_domain(taxis), nullptr, nullptr, &found),
          PPR_ERROR_MISMATCH, "500");
    FAILS(ppr_similarity_of_experience(ctx, small, seen, nullptr, nullptr, &found),
          PPR_ERROR_MISMATCH, "3 states");
    options.significance = 0;
    FAILS(ppr_similarity_of_experience(ctx, small, nullptr, &options, nullptr, &found),
          PPR_ERROR_INVALID, "significance");
    OK(ppr_similarity_of_experience(ctx, small, nullptr, nullptr, nullptr, &found));
    ck_assert(found.compared == 0 && found.coverage == 0);
    ppr_tasks_free(logged);
    ppr_tasks_free(taxis);
    ppr_domain_free(blank);
    ppr_domain_free(small);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_distance_is_the_root_of_the_entropy_gained_by_mixing, 0, 5);
    tcase_add_loop_test(tests, delta_is_symmetric_and_counts_the_pairs_that_changed, 0, 2);
    tcase_add_test(tests, a_pair_that_one_task_lacks_is_as_far_as_can_be);
    tcase_add_test(tests, an_estimate_allows_for_slipping_and_finds_a_wall);
    tcase_add_loop_test(tests, an_estimate_allows_for_noisy_rewards, 0, 2);
    tcase_add_test(tests, tasks_that_cannot_be_compared_are_refused);
}

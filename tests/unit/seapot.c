/* SEAPoT. What it ends up doing is held against the planner's optimum of the true target. */
#include "support/taxis.h"
#include "support/worlds.h"

#include <math.h>

enum { SOUTH, NORTH, EAST, WEST };

static ppr_library *library_of(ppr_domain *const *models, uint32_t count, const char *method) {
    ppr_tasks *sources = nullptr;
    ppr_library *library = nullptr;
    OK(ppr_tasks_new(ctx, models[0], nullptr, &sources));
    for (uint32_t i = 0; i < count; i++) {
        OK(ppr_tasks_add(sources, nullptr, nullptr, nullptr));
        OK(ppr_tasks_set_model(sources, i, models[i]));
    }
    OK(ppr_library_build(ctx, sources, method, &library));
    ppr_tasks_free(sources);
    return library;
}

static ppr_learner *learner_of(ppr_domain *const *models, uint32_t count, const char *method) {
    ppr_library *library = library_of(models, count, method);
    ppr_learner *learner = nullptr;
    OK(ppr_learner_new(ctx, library, nullptr, 1, &learner));
    OK(ppr_learner_begin_episode(learner));
    ppr_library_free(library);
    return learner;
}

static double trust(ppr_learner *learner, uint32_t state) {
    DECLARE(ppr_explanation, why);
    OK(ppr_learner_explain(learner, state, &why));
    return why.source_trust;
}

/* By how much the learner's present policy falls short of the optimum, from the starts. */
static double shortfall(ppr_learner *learner, const ppr_domain *world) {
    static double chances[3000];
    double best[500];
    double values[500];
    const uint32_t actions = ppr_domain_actions(world);
    OK(ppr_learner_begin_episode(learner));
    for (uint32_t state = 0; state < ppr_domain_states(world); state++) {
        OK(ppr_learner_distribution(learner, state, nullptr, &chances[(size_t)state * actions]));
    }
    OK(ppr_domain_solve(ctx, world, nullptr, best, nullptr, nullptr));
    OK(ppr_domain_evaluate(ctx, world, nullptr, chances, values));
    double sum = 0;
    for (uint32_t state = 0; state < ppr_domain_states(world); state++) {
        sum += ppr_domain_start(world, state) * (best[state] - values[state]);
    }
    return sum;
}

/* Runs a learner of one source on a target, frees both, and returns its shortfall at the end. */
static double transfer(ppr_domain *source, ppr_domain *target, const char *method,
                       uint64_t episodes) {
    ppr_learner *learner = learner_of(&source, 1, method);
    OK(ppr_learner_run(learner, target, episodes, nullptr));
    const double result = shortfall(learner, target);
    ppr_learner_free(learner);
    ppr_domain_free(target);
    ppr_domain_free(source);
    return result;
}

START_TEST(slipping_in_an_unchanged_world_raises_few_alarms) {
    ppr_domain *world = taxi_world(PPR_TAXI_CLASSIC, 0.2, 0, 0);
    ppr_learner *learner = learner_of(&world, 1, "seapot");
    DECLARE(ppr_decision, decision);
    OK(ppr_learner_act(learner, 1, nullptr, &decision));
    ck_assert(decision.reason == PPR_REASON_EXPERT && decision.probability == 1);
    OK(ppr_learner_run(learner, world, 300, nullptr));
    uint32_t doubted = 0;
    for (uint32_t state = 0; state < 500; state++) {
        doubted += trust(learner, state) < 1;
    }
    ck_assert_uint_le(doubted, 3);
    ck_assert_double_lt(shortfall(learner, world), 0.02);
    ppr_learner_free(learner);
    ppr_domain_free(world);
}

START_TEST(one_bump_is_enough_to_go_round_and_resume) {
    static const char *const methods[] = {"seapot", "seapot:significance=0", "seapot:alarm=1"};
    ppr_domain *world = taxi_world(PPR_TAXI_CLASSIC, 0, 0, 0);
    ppr_learner *learner = learner_of(&world, 1, methods[_i]);
    const uint32_t below_red = classic_state(1, 0, 4, 0);
    teach(learner, below_red, NORTH, -1, below_red, PPR_CONTINUES);
    ck_assert_double_eq_tol(trust(learner, below_red), 5.0 / 6, 1e-12);
    DECLARE(ppr_decision, decision);
    OK(ppr_learner_act(learner, below_red, nullptr, &decision));
    ck_assert(decision.action == EAST && decision.reason == PPR_REASON_OWN);
    double q[6];
    OK(ppr_learner_values(learner, below_red, q));
    ck_assert_double_eq_tol(q[EAST], -100 + 120 * pow(0.99, 3), 1e-6);
    OK(ppr_learner_act(learner, classic_state(0, 1, 4, 0), nullptr, &decision));
    ck_assert(decision.action == WEST && decision.reason == PPR_REASON_EXPERT);
    ppr_learner_free(learner);
    ppr_domain_free(world);
}

/* Each of these slips is possible, and each pair is seen once: only their series tells. */
START_TEST(a_run_of_odd_steps_is_a_change) {
    ppr_domain *world = taxi_world(PPR_TAXI_CLASSIC, 0.02, 0, 0);
    ppr_learner *learner = learner_of(&world, 1, _i == 0 ? "seapot" : "seapot:alarm=1");
    for (uint32_t x = 0; x < 4; x++) {
        teach(learner, classic_state(2, x, 0, 1), NORTH, -1, classic_state(2, x + 1, 0, 1),
              PPR_CONTINUES);
        ck_assert(x > 0 || trust(learner, classic_state(2, 0, 0, 1)) == 1);
    }
    ck_assert((trust(learner, classic_state(2, 0, 0, 1)) < 1) == (_i == 0));
    ppr_learner_free(learner);
    ppr_domain_free(world);
}

START_TEST(it_learns_its_way_through_a_maze) {
    static const char *const methods[] = {"seapot", "seapot:plan=all", "seapot:radius=1"};
    const double slip = _i < 6 ? 0 : 0.2;
    const double left =
        transfer(taxi_world(PPR_TAXI_CLASSIC, slip, 0, 0),
                 taxi_world(PPR_TAXI_CLASSIC, slip, 10, (uint64_t)_i), methods[_i % 3], 3000);
    ck_assert_double_lt(left, slip > 0 ? 0.5 : 0.05);
}

START_TEST(it_recovers_where_a_stand_is_walled_off_or_all_have_moved) {
    const char *name = _i == 0 ? "classic_walled_off" : "classic_moved";
    const char *map = read_file(source_path(format("examples/data/taxi/%s.map", name)));
    ck_assert_double_lt(
        transfer(taxi_world(PPR_TAXI_CLASSIC, 0, 0, 0), taxi_world(map, 0, 0, 0), "seapot", 1500),
        1);
    ck_assert_double_lt(
        transfer(taxi_world(map, 0, 0, 0), taxi_world(PPR_TAXI_CLASSIC, 0, 0, 0), "seapot", 1500),
        3);
}

START_TEST(it_plans_round_a_new_toll) {
    ppr_domain *source = taxi_world(PPR_TAXI_CLASSIC, 0, 0, 0);
    ppr_domain *target = nullptr;
    uint32_t tolled[20];
    double tolls[20];
    for (uint32_t layer = 0; layer < 20; layer++) {
        tolled[layer] = classic_state(1, 0, 0, 0) + layer;
        tolls[layer] = -5;
    }
    const ppr_model changes = {
        .size = sizeof changes, .rules = 20, .rule_next_state = tolled, .rule_reward = tolls};
    OK(ppr_domain_vary(ctx, source, &changes, &target));
    ppr_learner *unaware = learner_of(&source, 1, "seapot");
    ck_assert_double_gt(shortfall(unaware, target), 0.5);
    ppr_learner_free(unaware);
    ck_assert_double_lt(transfer(source, target, "seapot", 3000), 0.05);
}

typedef struct recipe {
    ppr_random *random;
    uint32_t ways;
} recipe;

static ppr_status random_successors(void *user, ppr_context *, uint32_t, uint32_t,
                                    ppr_successors *out) {
    const recipe *self = user;
    const double reward = ppr_random_uniform(self->random);
    ppr_status status = PPR_OK;
    for (uint32_t way = 0; way < self->ways; way++) {
        status =
            ppr_successors_add(out, ppr_random_below(self->random, 12), 1.0 / self->ways, reward);
    }
    return status;
}

static ppr_domain *random_world(uint64_t seed, uint32_t ways) {
    recipe self = {.ways = ways};
    OK(ppr_random_new(ctx, seed, &self.random));
    DECLARE(ppr_domain_options, options);
    options.states = 12;
    options.actions = 4;
    options.discount = 0.9;
    options.horizon = 30;
    const ppr_model model = {.size = sizeof model, .user = &self, .successors = random_successors};
    ppr_domain *world = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    ppr_random_free(self.random);
    return world;
}

/* Values are about 8, and acting at random loses about 3. */
START_TEST(it_gives_up_on_an_unrelated_source) {
    const uint32_t ways = 1 + (uint32_t)_i % 2;
    ck_assert_double_lt(transfer(random_world((uint64_t)_i, ways),
                                 random_world(100 + (uint64_t)_i, ways), "seapot", 100),
                        0.25);
}

START_TEST(it_picks_the_closest_source_and_so_knows_what_it_never_saw) {
    ppr_domain *worlds[4];
    for (uint32_t i = 0; i < COUNT(worlds); i++) {
        worlds[i] = taxi_world(PPR_TAXI_CLASSIC, 0, 6, i);
    }
    ppr_learner *learner = learner_of(worlds, COUNT(worlds), "seapot");
    OK(ppr_learner_run(learner, worlds[_i], 5, nullptr));
    ck_assert_double_lt(shortfall(learner, worlds[_i]), 1e-6);
    ppr_learner_free(learner);
    for (uint32_t i = 0; i < COUNT(worlds); i++) {
        ppr_domain_free(worlds[i]);
    }
}

/* From state 0, action 0 leads to `first` and action 1 to state 1, whence all lead to the end. */
static ppr_domain *two_ways(uint32_t first, double direct, double roundabout) {
    DECLARE(ppr_domain_options, options);
    DECLARE(ppr_model, model);
    options.states = options.actions = 2;
    options.discount = 1;
    options.horizon = 50;
    model.rows = 4;
    model.state = (uint32_t[]){0, 0, 1, 1};
    model.action = (uint32_t[]){0, 1, 0, 1};
    model.next_state = (uint32_t[]){first, 1, PPR_END, PPR_END};
    model.probability = (double[]){1, 1, 1, 1};
    model.reward = (double[]){direct, 0, roundabout, roundabout};
    ppr_domain *world = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &world));
    return world;
}

START_TEST(rewards_count_in_the_choice_of_source) {
    ppr_domain *worlds[] = {two_ways(PPR_END, 1, 0), two_ways(PPR_END, 0.6, 0.9)};
    ppr_learner *learner = learner_of(worlds, 2, "seapot");
    teach(learner, 0, 0, 0.65, PPR_END, PPR_TERMINAL);
    uint32_t action = 0;
    OK(ppr_learner_advise(learner, 0, &action));
    ck_assert_uint_eq(action, 1);
    ppr_learner_free(learner);
    ppr_domain_free(worlds[1]);
    ppr_domain_free(worlds[0]);
}

START_TEST(at_discount_1_a_free_bump_is_no_loop) {
    ck_assert_double_lt(transfer(two_ways(PPR_END, 1, 0.3), two_ways(0, 0, 0.3), "seapot", 1),
                        1e-9);
}

/* Nothing contradicts it while it is followed: the action that it avoids now pays. */
START_TEST(a_source_that_promises_nothing_is_followed_only_for_a_while) {
    ppr_domain *source = two_ways(PPR_END, -0.4, 0);
    ppr_domain *target = two_ways(PPR_END, 1, 0);
    ppr_learner *learner = learner_of(&source, 1, "seapot");
    double returns[150];
    OK(ppr_learner_run(learner, target, COUNT(returns), returns));
    ck_assert(returns[20] == 0 && returns[149] == 1);
    ppr_learner_free(learner);
    ppr_domain_free(target);
    ppr_domain_free(source);
}

START_TEST(a_loaded_learner_goes_on_alike_and_a_moved_one_keeps_its_walls) {
    static unsigned char bytes[1U << 20U];
    ppr_domain *source = taxi_world(PPR_TAXI_CLASSIC, 0.2, 0, 0);
    ppr_domain *target = taxi_world(PPR_TAXI_CLASSIC, 0.2, 8, 1);
    ppr_library *rebuilt = library_of(&source, 1, "seapot:radius=3");
    ppr_learner *learner = learner_of(&source, 1, "seapot");
    ppr_learner *other = nullptr;
    for (int round = 0; round < 10; round++) {
        size_t length = 0;
        double ours[40];
        double theirs[40];
        OK(ppr_learner_to_bytes(learner, bytes, sizeof bytes, &length));
        OK(ppr_learner_from_bytes(ctx, ppr_learner_library(learner), bytes, length, &other));
        OK(ppr_learner_run(learner, target, COUNT(ours), ours));
        OK(ppr_learner_run(other, target, COUNT(theirs), theirs));
        ck_assert_mem_eq(ours, theirs, sizeof ours);
        ppr_learner_free(other);
    }
    OK(ppr_learner_move(learner, rebuilt, nullptr, &other));
    ck_assert_double_lt(shortfall(other, target), shortfall(learner, target) + 2);
    ppr_learner_free(other);
    ppr_learner_free(learner);
    ppr_library_free(rebuilt);
    ppr_domain_free(target);
    ppr_domain_free(source);
}

START_TEST(a_source_without_a_model_is_refused) {
    ppr_tasks *tasks = blank_tasks(1, 2, 0.9);
    ppr_library *library = nullptr;
    OK(ppr_tasks_add(tasks, "ann", nullptr, nullptr));
    OK(ppr_tasks_set_policy(tasks, 0, (uint32_t[]){1}));
    FAILS(ppr_library_build(ctx, tasks, "seapot", &library), PPR_ERROR_UNSUPPORTED, "ann");
    ppr_tasks_free(tasks);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, slipping_in_an_unchanged_world_raises_few_alarms);
    tcase_add_loop_test(tests, one_bump_is_enough_to_go_round_and_resume, 0, 3);
    tcase_add_loop_test(tests, a_run_of_odd_steps_is_a_change, 0, 2);
    tcase_add_loop_test(tests, it_learns_its_way_through_a_maze, 0, 9);
    tcase_add_loop_test(tests, it_recovers_where_a_stand_is_walled_off_or_all_have_moved, 0, 2);
    tcase_add_test(tests, it_plans_round_a_new_toll);
    tcase_add_loop_test(tests, it_gives_up_on_an_unrelated_source, 0, 10);
    tcase_add_loop_test(tests, it_picks_the_closest_source_and_so_knows_what_it_never_saw, 0, 4);
    tcase_add_test(tests, rewards_count_in_the_choice_of_source);
    tcase_add_test(tests, at_discount_1_a_free_bump_is_no_loop);
    tcase_add_test(tests, a_source_that_promises_nothing_is_followed_only_for_a_while);
    tcase_add_test(tests, a_loaded_learner_goes_on_alike_and_a_moved_one_keeps_its_walls);
    tcase_add_test(tests, a_source_without_a_model_is_refused);
}

/* What is loaded behaves as what was saved, to the bit. */
#include "support/saved.h"
#include "support/support.h"
#include "support/worlds.h"

#include <math.h>
#include <stdlib.h>

static void assert_same(saved a, saved b) {
    ck_assert_uint_eq(a.length, b.length);
    ck_assert(memcmp(a.bytes, b.bytes, a.length) == 0);
    free(a.bytes);
    free(b.bytes);
}

static void *reloaded(saved_kind kind, const ppr_library *library, const void *handle) {
    const saved data = bytes_of(ctx, kind, handle);
    void *copy = nullptr;
    OK(any_from_bytes(ctx, kind, library, data, &copy));
    assert_same(data, bytes_of(ctx, kind, copy));
    return copy;
}

static size_t size_of(saved_kind kind, const void *handle) {
    size_t size = 0;
    OK(any_to_bytes(ctx, kind, handle, nullptr, 0, &size));
    return size;
}

static bool same_bits(const double *a, const double *b, size_t count) {
    return memcmp((const void *)a, (const void *)b, count * sizeof *a) == 0;
}

static void assert_same_mind(ppr_learner *a, ppr_learner *b) {
    for (uint32_t state = 0; state < 12; state++) {
        double values[2][6] = {};
        uint32_t advice[2] = {};
        ppr_status status[2];
        for (int i = 0; i < 2; i++) {
            OK(ppr_learner_values(i ? a : b, state, values[i]));
            OK(ppr_learner_advise(i ? a : b, state, &advice[i]));
            status[i] = ppr_learner_distribution(i ? a : b, state, nullptr, &values[i][3]);
        }
        ck_assert(same_bits(values[0], values[1], 6));
        ck_assert(advice[0] == advice[1] && status[0] == status[1]);
    }
}

static void check_restarts(const char *method, bool expert) {
    ppr_library *library = sample_library(ctx, SAMPLE_TEXT, method, expert);
    ppr_library *loaded = reloaded(LIBRARY, nullptr, library);
    ppr_tasks *world = sample_sources(ctx, SAMPLE_TEXT, 9);
    ppr_learner *unbroken = sample_learner(ctx, library, 0);
    ppr_learner *broken = sample_learner(ctx, library, 0);
    uint64_t last_id[2] = {};
    for (uint64_t state = 11, call = 0; call < 500; call++) {
        ppr_learner *restarted = reloaded(LEARNER, loaded, broken);
        ppr_learner_free(broken);
        broken = restarted;
        const uint64_t bits = next_bits(&state);
        const answer a = random_call(unbroken, bits, &last_id[0]);
        const answer b = random_call(broken, bits, &last_id[1]);
        ck_assert_msg(a.status == b.status && a.id == b.id && a.action == b.action &&
                          a.reason == b.reason && same_bits(&a.probability, &b.probability, 1),
                      "%s: call %d differs", method, (int)call);
        if (call % 100 == 99) {
            double returns[2][3];
            OK(ppr_learner_run(unbroken, ppr_tasks_domain(world), 3, returns[0]));
            OK(ppr_learner_run(broken, ppr_tasks_domain(world), 3, returns[1]));
            ck_assert_msg(same_bits(returns[0], returns[1], 3), "%s: returns differ", method);
        }
    }
    ck_assert_uint_gt(last_id[0], 50);
    assert_same_mind(unbroken, broken);
    assert_same(bytes_of(ctx, LEARNER, unbroken), bytes_of(ctx, LEARNER, broken));
    ppr_learner_free(unbroken);
    ppr_learner_free(broken);
    ppr_tasks_free(world);
    ppr_library_free(library);
    ppr_library_free(loaded);
}

START_TEST(restarting_after_each_call_changes_nothing) {
    check_restarts(ppr_context_method(ctx, (uint32_t)_i / 2)->name, _i % 2 == 1);
}

START_TEST(a_users_method_needs_no_code_but_must_be_added) {
    ppr_context *usual = ctx;
    OK(ppr_context_new(nullptr, &ctx));
    add_counting_method(ctx);
    check_restarts("counting", false);
    ppr_library *library = sample_library(ctx, SAMPLE_TEXT, "counting", false);
    const saved data = bytes_of(ctx, LIBRARY, library);
    ppr_library_free(library);
    ppr_context_free(ctx);
    ctx = usual;
    FAILS(ppr_library_from_bytes(ctx, data.bytes, data.length, &library), PPR_ERROR_UNSUPPORTED,
          "there is no method 'counting'");
    free(data.bytes);
}

START_TEST(a_learner_refuses_another_library_and_takes_a_twin) {
    ppr_library *library = sample_library(ctx, SAMPLE_TEXT, "ppr", false);
    ppr_library *twin = sample_library(ctx, SAMPLE_TEXT, "ppr:theta=0.1", false);
    ppr_library *others[] = {sample_library(ctx, SAMPLE_TEXT, "ppr:alpha=0.2", false),
                             sample_library(ctx, SAMPLE_TEXT, "ppr", true)};
    ppr_learner *learner = sample_learner(ctx, library, 30);
    ppr_learner_free(reloaded(LEARNER, twin, learner));
    const saved data = bytes_of(ctx, LEARNER, learner);
    for (size_t i = 0; i < COUNT(others); i++) {
        void *loaded = nullptr;
        FAILS(any_from_bytes(ctx, LEARNER, others[i], data, &loaded), PPR_ERROR_MISMATCH,
              "belongs to another library");
        CONTAINS(ppr_context_error(ctx), ppr_library_method(library));
        ppr_library_free(others[i]);
    }
    free(data.bytes);
    ppr_learner_free(learner);
    ppr_library_free(library);
    ppr_library_free(twin);
}

START_TEST(a_learners_size_follows_what_it_has_seen) {
    ppr_tasks *sources = blank_tasks(1000000, 4, 0.9);
    ppr_learner *learner = started_learner(sources, "q", 0);
    for (uint32_t i = 0; i < 10; i++) {
        teach(learner, i * 99991, i % 4, 1 + i, 0, PPR_CONTINUES);
    }
    ck_assert_uint_lt(size_of(LEARNER, learner), 350);
    ck_assert_uint_lt(size_of(LIBRARY, ppr_learner_library(learner)), 150);
    ppr_learner *copy = reloaded(LEARNER, ppr_learner_library(learner), learner);
    double q[4];
    OK(ppr_learner_values(copy, 0, q));
    ck_assert_double_eq_tol(q[0], 0.1, 1e-15);
    ppr_learner_free(copy);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

START_TEST(a_decision_stays_open_behind_many_closed_ones) {
    ppr_tasks *sources = blank_tasks(2, 2, 0);
    ppr_learner *learner = started_learner(sources, "q", 0);
    DECLARE(ppr_decision, decision);
    DECLARE(ppr_outcome, outcome);
    OK(ppr_learner_record(learner, 1, 1, &decision));
    for (uint32_t i = 0; i < 1000; i++) {
        teach(learner, 0, 0, 0, 0, PPR_CONTINUES);
        ppr_learner *copy = reloaded(LEARNER, ppr_learner_library(learner), learner);
        ppr_learner_free(learner);
        learner = copy;
    }
    outcome.id = decision.id;
    outcome.reward = 5;
    outcome.next_state = 0;
    OK(ppr_learner_observe(learner, &outcome));
    double q[2];
    OK(ppr_learner_values(learner, 1, q));
    ck_assert_double_eq(q[1], 0.5);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

static void assert_same_model(const ppr_domain *a, const ppr_domain *b) {
    ck_assert_int_eq(ppr_domain_dynamics(a), ppr_domain_dynamics(b));
    ck_assert_uint_eq(ppr_domain_horizon(a), ppr_domain_horizon(b));
    for (uint32_t pair = 0; pair < ppr_domain_states(a) * ppr_domain_actions(a); pair++) {
        const uint32_t state = pair / ppr_domain_actions(a);
        const uint32_t action = pair % ppr_domain_actions(a);
        uint32_t next[2][8] = {};
        double numbers[2][16] = {};
        for (int i = 0; i < 2 && ppr_domain_dynamics(a) == PPR_DYNAMICS_TABLE; i++) {
            OK(ppr_domain_successors(ctx, i ? a : b, state, action, next[i], numbers[i],
                                     &numbers[i][8], 8, nullptr));
        }
        ck_assert(memcmp(next[0], next[1], sizeof *next) == 0 &&
                  same_bits(numbers[0], numbers[1], 16) &&
                  ppr_domain_start(a, state) == ppr_domain_start(b, state) &&
                  ppr_domain_available(a, state, action) == ppr_domain_available(b, state, action));
    }
}

static void assert_same_tasks(ppr_tasks *a, ppr_tasks *b) {
    const ppr_domain *domain = ppr_tasks_domain(a);
    assert_same_model(domain, ppr_tasks_domain(b));
    ck_assert_uint_eq(ppr_tasks_count(a), ppr_tasks_count(b));
    for (uint32_t task = 0; task < ppr_tasks_count(a); task++) {
        ck_assert_str_eq(ppr_tasks_name(a, task), ppr_tasks_name(b, task));
        ck_assert_uint_eq(ppr_tasks_knowledge(a, task), ppr_tasks_knowledge(b, task));
        const double *q[2];
        const uint32_t *policy[2];
        ppr_domain *model[2];
        for (int i = 0; i < 2; i++) {
            OK(ppr_tasks_values(i ? a : b, task, &q[i]));
            OK(ppr_tasks_policy(i ? a : b, task, &policy[i]));
            OK(ppr_tasks_model(i ? a : b, task, &model[i]));
        }
        const size_t states = ppr_domain_states(domain);
        ck_assert(q[0] ? same_bits(q[0], q[1], states * ppr_domain_actions(domain)) : !q[1]);
        ck_assert(memcmp(policy[0], policy[1], states * sizeof **policy) == 0);
        assert_same_model(model[0], model[1]);
        ppr_domain_free(model[0]);
        ppr_domain_free(model[1]);
    }
}

START_TEST(a_task_set_keeps_every_kind_of_knowledge) {
    ppr_tasks *tasks = sample_of(ctx, TASKS);
    ppr_tasks *copy = reloaded(TASKS, nullptr, tasks);
    assert_same_tasks(tasks, copy);
    ppr_library *libraries[2];
    OK(ppr_library_build(ctx, tasks, nullptr, &libraries[0]));
    OK(ppr_library_build(ctx, copy, nullptr, &libraries[1]));
    ppr_tasks_free(tasks);
    ppr_tasks_free(copy);
    assert_same(bytes_of(ctx, LIBRARY, libraries[0]), bytes_of(ctx, LIBRARY, libraries[1]));
    ppr_library_free(libraries[0]);
    ppr_library_free(libraries[1]);
}

/* Chances that sum to a little less than 1 would change again if they were rescaled again. */
START_TEST(a_domain_keeps_its_names_starts_features_and_noise) {
    DECLARE(ppr_domain_options, options);
    options.states = 3;
    options.actions = 2;
    options.state_names = (const char *[]){"home", "\"park\"\n", "étang"};
    options.starts = (double[]){0.333333, 0.666666, 0};
    options.state_features = (double[]){0, 1, 2.5, -3, 4, 4};
    options.state_feature_count = 2;
    options.noise = PPR_NOISE_GAUSSIAN;
    options.noise_sd = 0.3;
    options.horizon = 5;
    DECLARE(ppr_model, model);
    model.rows = 6;
    model.state = (uint32_t[]){0, 0, 0, 0, 1, 2};
    model.action = (uint32_t[]){0, 0, 0, 1, 1, 0};
    model.next_state = (uint32_t[]){0, 1, 2, PPR_END, 0, 0};
    model.probability = (double[]){0.142857, 0.285714, 0.571428, 1, 1, 1};
    model.reward = (double[]){1, 2, 3, 4, 5, 6};
    model.terminals = 1;
    model.terminal = (uint32_t[]){2};
    ppr_domain *domains[2];
    ppr_tasks *tasks[2];
    OK(ppr_domain_new(ctx, &options, &model, &domains[0]));
    options.starts = nullptr;
    OK(ppr_domain_new(ctx, &options, &model, &domains[1]));
    OK(ppr_tasks_new(ctx, domains[0], nullptr, &tasks[0]));
    for (uint32_t i = 0; i < 2; i++) {
        OK(ppr_tasks_add(tasks[0], nullptr, nullptr, nullptr));
        OK(ppr_tasks_set_model(tasks[0], i, domains[i]));
        ppr_domain_free(domains[i]);
    }
    tasks[1] = reloaded(TASKS, nullptr, tasks[0]);
    assert_same_tasks(tasks[0], tasks[1]);
    ck_assert_uint_eq(ppr_domain_find_state(ppr_tasks_domain(tasks[1]), "étang"), 2);
    ck_assert_double_eq(ppr_domain_state_features(ppr_tasks_domain(tasks[1]), 1, nullptr)[1], -3);
    saved logs[2];
    for (int i = 0; i < 2; i++) {
        ppr_tasks *logged = nullptr;
        OK(ppr_tasks_reduce(tasks[i], PPR_KNOWS_LOG, 20, 1, &logged));
        logs[i] = bytes_of(ctx, TASKS, logged);
        ppr_tasks_free(logged);
        ppr_tasks_free(tasks[i]);
    }
    assert_same(logs[0], logs[1]);
}

START_TEST(shared_transitions_stay_shared) {
    size_t sizes[2];
    uint64_t memory[2][2];
    for (uint32_t i = 0; i < 2; i++) {
        ppr_tasks *tasks = nullptr;
        const uint64_t before = ppr_context_memory(ctx);
        OK(ppr_grid_ctp_new(ctx, nullptr, PPR_NONE, i == 0 ? 1 : 101, 1, &tasks));
        memory[i][0] = ppr_context_memory(ctx) - before;
        ppr_tasks *copy = reloaded(TASKS, nullptr, tasks);
        memory[i][1] = ppr_context_memory(ctx) - before - memory[i][0];
        sizes[i] = size_of(TASKS, tasks);
        ppr_tasks_free(tasks);
        ppr_tasks_free(copy);
    }
    ck_assert_uint_lt((sizes[1] - sizes[0]) / 100, sizes[0] / 20);
    ck_assert_uint_lt(memory[1][1], memory[1][0] * 11 / 10);
}

static ppr_status stay(void *, ppr_context *, void *, ppr_random *, uint32_t state, uint32_t,
                       ppr_step *step) {
    step->next_state = state;
    return PPR_OK;
}

START_TEST(a_simulator_says_that_it_cannot_be_saved) {
    ppr_tasks *tasks = blank_tasks(2, 2, 0.5);
    DECLARE(ppr_model, model);
    model.step = stay;
    ppr_domain *simulator = nullptr;
    OK(ppr_domain_vary(ctx, ppr_tasks_domain(tasks), &model, &simulator));
    OK(ppr_tasks_add(tasks, "robot", nullptr, nullptr));
    const char *path = scratch_path("tasks");
    OK(ppr_tasks_save(tasks, path));
    OK(ppr_tasks_set_model(tasks, 0, simulator));
    FAILS(ppr_tasks_save(tasks, path), PPR_ERROR_UNSUPPORTED, "task 'robot': a simulator");
    ppr_tasks_free(tasks);
    ppr_domain_free(simulator);
    OK(ppr_tasks_load(ctx, path, &tasks));
    ck_assert_uint_eq(ppr_tasks_knowledge(tasks, 0), 0);
    ppr_tasks_free(tasks);
}

static void check_tree(const ppr_tree *tree) {
    ppr_tree *copy = reloaded(TREE, nullptr, tree);
    static char text[2][1U << 15U];
    OK(ppr_tree_text(ctx, tree, text[0], sizeof *text, nullptr));
    OK(ppr_tree_text(ctx, copy, text[1], sizeof *text, nullptr));
    ck_assert(strcmp(text[0], text[1]) == 0);
    double shares[2][64] = {};
    for (int i = 0; i < 2; i++) {
        OK(ppr_tree_reach(ctx, i ? tree : copy, (double[]){NAN, NAN, NAN}, nullptr, shares[i], 64,
                          nullptr));
    }
    ck_assert(same_bits(shares[0], shares[1], 64));
    ppr_tree_free(copy);
}

START_TEST(trees_and_partition_sets_read_the_same) {
    ppr_tree *tree = sample_of(ctx, TREE);
    ck_assert_uint_gt(ppr_tree_leaves(tree), 3);
    check_tree(tree);
    ppr_tree_free(tree);
    for (uint64_t seed = 0; seed < 20; seed++) {
        ppr_tasks *sources = sample_sources(ctx, SAMPLE_TEXT, seed);
        DECLARE(ppr_tree_options, options);
        options.prune = seed % 2 == 0;
        options.min_weight = 1;
        ppr_partitions *set = seed == 0 ? sample_of(ctx, PARTITIONS) : nullptr;
        OK(set == nullptr ? ppr_partitions_learn(ctx, sources, &options, &set) : PPR_OK);
        ppr_partitions *copy = reloaded(PARTITIONS, nullptr, set);
        static char text[2][1U << 15U];
        OK(ppr_partitions_text(ctx, set, text[0], sizeof *text, nullptr));
        OK(ppr_partitions_text(ctx, copy, text[1], sizeof *text, nullptr));
        ck_assert(strcmp(text[0], text[1]) == 0);
        check_tree(ppr_partitions_tree(set, 0));
        ppr_partitions_free(set);
        ppr_partitions_free(copy);
        ppr_tasks_free(sources);
    }
}

/* Runs of every length and kind, at both ends of an array. */
START_TEST(any_values_survive) {
    constexpr uint32_t STATES = 6000;
    const double choices[] = {0, -0.0, NAN, 1.5, 0x1p-1074};
    static double q[STATES];
    static uint32_t policy[STATES];
    ppr_tasks *tasks = blank_tasks(STATES, 1, 0.5);
    for (uint64_t state = 0, task = 0; task < 30; task++) {
        for (uint32_t at = 0; at < STATES;) {
            uint64_t bits = next_bits(&state);
            const uint32_t choice = take(&bits, COUNT(choices));
            for (uint32_t run = 1 + take(&bits, take(&bits, 30) == 0 ? 3000 : 6);
                 run > 0 && at < STATES; run--, at++) {
                q[at] = choices[choice];
                policy[at] = choice % 2 == 0 ? 0 : PPR_NONE;
            }
        }
        OK(ppr_tasks_add(tasks, nullptr, nullptr, nullptr));
        OK(ppr_tasks_set_values(tasks, (uint32_t)task, q));
        OK(ppr_tasks_set_policy(tasks, (uint32_t)task, policy));
    }
    ppr_tasks *copy = reloaded(TASKS, nullptr, tasks);
    assert_same_tasks(tasks, copy);
    ppr_tasks_free(copy);
    ppr_tasks_free(tasks);
}

START_TEST(buffers_follow_the_usual_rule) {
    ppr_tree *tree = sample_of(ctx, TREE);
    uint8_t small[21] = {[20] = 77};
    size_t needed = 0;
    FAILS(ppr_tree_to_bytes(ctx, tree, small, 20, &needed), PPR_ERROR_BUFFER, "holds 20");
    ck_assert_uint_eq(needed, size_of(TREE, tree));
    ck_assert_uint_eq(small[20], 77);
    FAILS(ppr_tree_to_bytes(ctx, tree, nullptr, 20, &needed), PPR_ERROR_INVALID, "NULL");
    for (saved_kind kind = LIBRARY; kind <= TREE; kind++) {
        void *handle = nullptr;
        ck_assert_int_eq(any_to_bytes(ctx, kind, nullptr, nullptr, 0, &needed), PPR_ERROR_INVALID);
        ck_assert_int_eq(any_save(ctx, kind, nullptr, scratch_path("x")), PPR_ERROR_INVALID);
        ck_assert_int_eq(any_load(ctx, kind, nullptr, nullptr, &handle), PPR_ERROR_INVALID);
        ck_assert_int_eq(any_from_bytes(ctx, kind, nullptr, (saved){small, 20}, nullptr),
                         PPR_ERROR_INVALID);
        ck_assert_int_eq(any_from_bytes(nullptr, kind, nullptr, (saved){small, 20}, &handle),
                         PPR_ERROR_INVALID);
    }
    ppr_tree_free(tree);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, restarting_after_each_call_changes_nothing, 0,
                        2 * built_in_methods());
    tcase_add_test(tests, a_users_method_needs_no_code_but_must_be_added);
    tcase_add_test(tests, a_learner_refuses_another_library_and_takes_a_twin);
    tcase_add_test(tests, a_learners_size_follows_what_it_has_seen);
    tcase_add_test(tests, a_decision_stays_open_behind_many_closed_ones);
    tcase_add_test(tests, a_task_set_keeps_every_kind_of_knowledge);
    tcase_add_test(tests, a_domain_keeps_its_names_starts_features_and_noise);
    tcase_add_test(tests, shared_transitions_stay_shared);
    tcase_add_test(tests, a_simulator_says_that_it_cannot_be_saved);
    tcase_add_test(tests, trees_and_partition_sets_read_the_same);
    tcase_add_test(tests, any_values_survive);
    tcase_add_test(tests, buffers_follow_the_usual_rule);
}

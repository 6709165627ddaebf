/* What every method must make of what it sees, and how it serves experiments and task sets. */
#include "support/entrants.h"

#include <math.h>

/* Runs a lesson on each method, with no sources. A lesson returns false for a method that then has
 * no values to show. */
static void teach_each(bool (*lesson)(const entrant *who)) {
    enter_contest(1);
    ppr_tasks *none = blank_tasks(2, 2, 0.5);
    uint32_t learned = 0;
    for (uint32_t index = 0; entrant_method(index) != nullptr; index++) {
        const char *method = entrant_method(index);
        learned += lesson(&(entrant){.method = method, .label = method, .sources = none});
    }
    ck_assert_uint_ge(learned, 7);
    ppr_tasks_free(none);
    leave_contest();
}

/* Both actions of state 0 pay nothing and lead to state 1, where all pay 1. */
static bool learn_endings(const entrant *who) {
    ppr_learner *learner = started_learner(who->sources, who->method, NAN);
    for (uint32_t step = 0; step < 800; step++) {
        const uint32_t state = step / 2 % 2;
        teach(learner, state, step % 2, state, 1, step % 4 == 0 ? PPR_CUT_OFF : PPR_TERMINAL);
        WORKS(ppr_learner_begin_episode(learner));
    }
    const double cut_off = value_of(learner, 0, 0);
    const double terminal = value_of(learner, 0, 1);
    ppr_learner_free(learner);
    HOLDS(isnan(cut_off) || (fabs(cut_off - 0.5) < 0.05 && fabs(terminal) < 0.05));
    return !isnan(cut_off);
}

START_TEST(a_cut_off_bootstraps_and_a_terminal_does_not) {
    teach_each(learn_endings);
}

/* Every reward that comes is 5, but two in three never do. */
static bool learn_from_gaps(const entrant *who) {
    ppr_learner *learner = started_learner(who->sources, who->method, NAN);
    DECLARE(ppr_learner_options, rules);
    DECLARE(ppr_decision, decision);
    DECLARE(ppr_outcome, outcome);
    rules.window = 2;
    WORKS(ppr_learner_configure(learner, &rules));
    outcome.ending = PPR_TERMINAL;
    for (uint32_t step = 0; step < 900; step++) {
        WORKS(ppr_learner_record(learner, 0, step % 2, &decision));
        outcome.id = decision.id;
        outcome.reward = step % 3 == 0 ? 5 : 0;
        outcome.parts = step % 3 == 0 ? PPR_PART_ALL : PPR_PART_ENDING;
        if (step % 3 < 2) {
            WORKS(ppr_learner_observe(learner, &outcome));
        }
        WORKS(ppr_learner_begin_episode(learner));
    }
    const double learned = value_of(learner, 0, 0);
    ppr_learner_free(learner);
    HOLDS(isnan(learned) || fabs(learned - 5) < 0.25);
    return !isnan(learned);
}

START_TEST(missing_is_not_zero) {
    teach_each(learn_from_gaps);
}

static void run_everyone(uint32_t threads, double *curves, size_t room) {
    enum { MOST = 32, EPISODES = 6 };
    enter_contest(threads);
    const char *methods[MOST];
    uint32_t count = 0;
    while ((methods[count] = entrant_method(count)) != nullptr) {
        count++;
        ck_assert_uint_lt(count, MOST);
    }
    ppr_tasks *sources = ring_tasks(USUAL_RING, 8, 1);
    ppr_tasks *targets = ring_tasks(USUAL_RING, 4, 2);
    ppr_experiment *results = nullptr;
    DECLARE(ppr_experiment_options, plan);
    plan.episodes = EPISODES;
    plan.runs = 15;
    OK(ppr_experiment_run(ctx, sources, targets, methods, count, &plan, &results));
    ck_assert_uint_le(2ULL * count * EPISODES, room);
    for (uint32_t method = 0; method < count; method++) {
        double *means = &curves[2ULL * method * EPISODES];
        OK(ppr_experiment_curve(ctx, results, method, PPR_MEASURE_RETURN, means, means + EPISODES));
    }
    ppr_experiment_free(results);
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
    leave_contest();
}

START_TEST(experiments_give_the_same_bits_on_any_number_of_threads) {
    double curves[3][512] = {};
    for (int i = 0; i < 3; i++) {
        run_everyone((uint32_t[]){1, 2, 7}[i], curves[i], COUNT(curves[i]));
        ck_assert_double_gt(curves[i][0], 0);
        for (size_t at = 0; at < COUNT(curves[i]); at++) {
            ck_assert_double_eq(curves[i][at], curves[0][at]);
        }
    }
}

/* With so little foresight, the first target's best action is the one that pays it most. */
constexpr ring_kind MYOPIC_RING = {0.1, 0, 1};

/* A learner that has tried everything must pass on that policy, in a form that its method takes. */
static void check_export(const entrant *who) {
    ppr_learner *learner = entrant_learner(who, 6);
    ppr_random *random = nullptr;
    WORKS(ppr_random_new(ctx, 6, &random));
    DECLARE(ppr_decision, decision);
    for (uint32_t step = 0; step < 1000; step++) {
        const uint32_t state = ppr_random_below(random, RING_STATES - 1);
        const uint32_t action = ppr_random_below(random, RING_ACTIONS);
        if (ppr_domain_available(who->world, state, action)) {
            WORKS(ppr_learner_begin_episode(learner));
            WORKS(ppr_learner_record(learner, state, action, &decision));
            const ppr_outcome outcome = ring_answer(who->world, random, state, &decision, 0);
            WORKS(ppr_learner_observe(learner, &outcome));
        }
    }
    ppr_tasks *grown = ring_tasks(MYOPIC_RING, 0, 1);
    const uint32_t *policy = nullptr;
    WORKS(ppr_learner_export(learner, grown, "graduate", nullptr));
    WORKS(ppr_tasks_policy(grown, 0, &policy));
    for (uint32_t state = 0; state < RING_STATES - 1; state++) {
        HOLDS(policy[state] == state % RING_ACTIONS);
    }
    ppr_library *library = nullptr;
    ppr_learner *pupil = nullptr;
    WORKS(ppr_library_build(ctx, grown, who->method, &library));
    WORKS(ppr_learner_new(ctx, library, nullptr, 1, &pupil));
    WORKS(ppr_learner_run(pupil, who->world, 3, nullptr));
    ppr_learner_free(pupil);
    ppr_library_free(library);
    ppr_tasks_free(grown);
    ppr_random_free(random);
    ppr_learner_free(learner);
}

START_TEST(a_learner_becomes_a_source_that_knows_its_task) {
    for_each_entrant(MYOPIC_RING, check_export);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_cut_off_bootstraps_and_a_terminal_does_not);
    tcase_add_test(tests, missing_is_not_zero);
    tcase_add_test(tests, experiments_give_the_same_bits_on_any_number_of_threads);
    tcase_add_test(tests, a_learner_becomes_a_source_that_knows_its_task);
}

/* bayes-ppr on tasks of one step, whose answers can be worked out by hand. */
#include "support/entrants.h"

#include <ppr/save.h>

#include <math.h>

enum { ARMS = 3 };

static ppr_status pay(void *user, ppr_context *, uint32_t state, uint32_t action,
                      ppr_successors *out) {
    return ppr_successors_add(out, PPR_END, 1, ((const double *)user)[state * ARMS + action]);
}

static uint32_t advice_in(ppr_learner *learner, uint32_t state) {
    uint32_t action = 0;
    OK(ppr_learner_advise(learner, state, &action));
    return action;
}

static ppr_explanation explanation_of(ppr_learner *learner) {
    DECLARE(ppr_explanation, why);
    OK(ppr_learner_explain(learner, 0, &why));
    return why;
}

static void show(ppr_learner *learner, uint32_t state, uint32_t action, double reward, int times) {
    for (int i = 0; i < times; i++) {
        teach(learner, state, action, reward, PPR_END, PPR_TERMINAL);
        OK(ppr_learner_begin_episode(learner));
    }
}

/* In both states, kind `a` likes action 1 and kind `b` action 2, by a taste from 1 to 2. */
static ppr_tasks *two_kinds(void) {
    ppr_tasks *tasks = blank_tasks(2, ARMS, 0.9);
    for (uint32_t person = 0; person < 42; person++) {
        const uint32_t kind = person % 2;
        double rewards[2][ARMS] = {{0.5}, {0.5}};
        rewards[0][1 + kind] = 1 + (person - kind) / 40.0;
        rewards[1][1 + kind] = 2 * rewards[0][1 + kind];
        add_modelled(tasks, kind, pay, rewards);
    }
    return tasks;
}

static const uint32_t KINDS[] = {PPR_KNOWS_MODEL, PPR_KNOWS_VALUES, PPR_KNOWS_POLICY,
                                 PPR_KNOWS_LOG};

START_TEST(features_set_the_first_advice) {
    ppr_tasks *models = two_kinds();
    ppr_tasks *sources = nullptr;
    OK(ppr_tasks_reduce(models, KINDS[_i], 6, 1, &sources));
    for (uint32_t kind = 0; kind < 2; kind++) {
        ppr_learner *learner = started_learner(sources, nullptr, kind);
        ck_assert_uint_eq(advice_in(learner, 0), 1 + kind);
        ck_assert_double_eq(chance_of(learner, 0, 1 + kind), 1);
        ck_assert_double_gt(explanation_of(learner).feature_trust, 0.5);
        ck_assert_uint_ne(explanation_of(learner).group, PPR_NONE);
        ppr_learner_free(learner);
    }
    ppr_tasks_free(sources);
    ppr_tasks_free(models);
}

START_TEST(one_state_tells_of_another) {
    ppr_tasks *sources = two_kinds();
    ppr_learner *learner = started_learner(sources, nullptr, 0);
    show(learner, 0, 1, 1.9, 3);
    ck_assert_double_eq_tol(value_of(learner, 0, 1), 1.9, 1e-3);
    ck_assert_double_eq_tol(value_of(learner, 1, 1), 3.8, 0.15);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

START_TEST(misleading_features_lose_trust_and_the_sources_keep_it) {
    ppr_tasks *sources = two_kinds();
    ppr_learner *learner = started_learner(sources, nullptr, 0);
    show(learner, 0, 1, 0, 3);
    ck_assert_double_lt(explanation_of(learner).feature_trust, 0.1);
    ck_assert_double_gt(explanation_of(learner).source_trust, 0.8);
    ck_assert_uint_eq(advice_in(learner, 1), 2);

    ppr_library *rebuilt = nullptr;
    ppr_learner *moved = nullptr;
    OK(ppr_library_build(ctx, sources, nullptr, &rebuilt));
    OK(ppr_learner_move(learner, rebuilt, (double[]){0}, &moved));
    ck_assert_uint_eq(advice_in(moved, 1), 2);
    ppr_learner_free(moved);
    ppr_library_free(rebuilt);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

START_TEST(a_task_like_no_source_is_believed) {
    ppr_tasks *sources = two_kinds();
    ppr_learner *learner = started_learner(sources, nullptr, 0);
    for (uint32_t pair = 0; pair < 2 * ARMS; pair++) {
        show(learner, pair / ARMS, pair % ARMS, -40.0 * pair - 7, 3);
    }
    for (uint32_t pair = 0; pair < 2 * ARMS; pair++) {
        ck_assert_double_eq_tol(value_of(learner, pair / ARMS, pair % ARMS), -40.0 * pair - 7, 0.1);
    }
    ck_assert_double_lt(explanation_of(learner).source_trust, 0.5);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

/* With the feature missing, each kind's action is worth half its mean taste of 1.5. */
START_TEST(a_missing_feature_is_averaged_over) {
    ppr_tasks *sources = two_kinds();
    ppr_learner *learner = started_learner(sources, nullptr, NAN);
    ck_assert_double_eq_tol(value_of(learner, 0, 1), 0.75, 0.02);
    ck_assert_double_eq_tol(value_of(learner, 0, 2), 0.75, 0.02);
    show(learner, 0, 2, 0, 2);
    ck_assert_uint_eq(advice_in(learner, 1), 1);
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
}

/* Neither number says anything alone. Models, values and policies each hold a third of the tasks.
 */
START_TEST(a_mix_of_sources_learns_an_exclusive_or) {
    ppr_domain *domain = blank_domain(1, ARMS, 0.9);
    ppr_variables *features = nullptr;
    ppr_tasks *sources = nullptr;
    ppr_random *random = nullptr;
    OK(ppr_random_new(ctx, 1, &random));
    OK(ppr_variables_new(ctx, &features));
    for (int i = 0; i < 3; i++) {
        OK(ppr_variables_add_numeric(features, format("x%d", i), nullptr, 0, 0));
    }
    OK(ppr_tasks_new(ctx, domain, features, &sources));
    for (uint32_t task = 0; task < 180; task++) {
        double x[3];
        for (int i = 0; i < 3; i++) {
            x[i] = ppr_random_uniform(random);
        }
        const uint32_t best = (x[0] > 0.5) != (x[1] > 0.5);
        double rewards[ARMS] = {};
        rewards[best] = 1;
        OK(ppr_tasks_add(sources, nullptr, x, nullptr));
        DECLARE(ppr_model, model);
        model.user = rewards;
        model.successors = pay;
        ppr_domain *world = nullptr;
        OK(ppr_domain_vary(ctx, domain, &model, &world));
        OK(task % 3 == 0   ? ppr_tasks_set_model(sources, task, world)
           : task % 3 == 1 ? ppr_tasks_set_values(sources, task, rewards)
                           : ppr_tasks_set_policy(sources, task, &best));
        ppr_domain_free(world);
    }
    ppr_library *library = nullptr;
    OK(ppr_library_build(ctx, sources, nullptr, &library));
    for (uint32_t corner = 0; corner < 4; corner++) {
        const double x[] = {corner % 2 ? 0.8 : 0.2, corner / 2 ? 0.8 : 0.2, 0.5};
        ppr_learner *learner = nullptr;
        OK(ppr_learner_new(ctx, library, x, 1, &learner));
        ck_assert_uint_eq(advice_in(learner, 0), corner == 1 || corner == 2);
        ppr_learner_free(learner);
    }
    ppr_library_free(library);
    ppr_tasks_free(sources);
    ppr_random_free(random);
    ppr_variables_free(features);
    ppr_domain_free(domain);
}

/* A nudge adds 300 steps, against a noise of 1,200 and levels that differ by thousands, and the
 * least active are nudged the most. Each person has about two rows in each state. */
START_TEST(sparse_logs_show_that_nudging_helps) {
    enum { STATES = 24, PEOPLE = 40, ROWS = 50 };
    ppr_tasks *sources = blank_tasks(STATES, 2, 0);
    ppr_random *random = nullptr;
    OK(ppr_random_new(ctx, (uint64_t)_i, &random));
    for (uint32_t person = 0; person < PEOPLE; person++) {
        const double activity = ppr_random_uniform(random);
        OK(ppr_tasks_add(sources, nullptr, (double[]){person % 2}, nullptr));
        for (uint32_t row = 0; row < ROWS; row++) {
            const uint32_t state = ppr_random_below(random, STATES);
            const uint32_t action = ppr_random_uniform(random) < 0.7 - 0.4 * activity;
            const double steps = 3000 + 4000 * activity + 50.0 * state + 300.0 * action +
                                 1200 * ppr_random_normal(random);
            DECLARE(ppr_log, log);
            log.rows = 1;
            log.state = log.next_state = &state;
            log.action = &action;
            log.reward = &steps;
            OK(ppr_tasks_add_log(sources, person, &log));
        }
    }
    ppr_learner *learner = started_learner(sources, nullptr, 0);
    uint32_t nudges = 0;
    for (uint32_t state = 0; state < STATES; state++) {
        nudges += advice_in(learner, state) == 1;
    }
    ck_assert_uint_ge(nudges, STATES - 1);
    ppr_learner_free(learner);
    ppr_random_free(random);
    ppr_tasks_free(sources);
}

/* How many steps it takes to drop the expert's action, when it pays 0 and the other 1. */
static uint32_t steps_to_overrule(uint32_t firmness) {
    const char *text = format("states:\n  place: home, work\nfeatures:\n  kind: a, b\n"
                              "actions: wait, walk\neverywhere else:\n"
                              "  kind = a: walk (firmness %u)\n  kind = b: wait\n",
                              firmness);
    ppr_partitions *expert = nullptr;
    ppr_tasks *sources = nullptr;
    OK(ppr_partitions_parse(ctx, text, strlen(text), nullptr, nullptr, &expert));
    OK(ppr_tasks_new(ctx, ppr_partitions_domain(expert), ppr_partitions_variables(expert),
                     &sources));
    OK(ppr_tasks_set_expert(sources, expert));
    ppr_learner *learner = started_learner(sources, nullptr, 0);
    DECLARE(ppr_decision, decision);
    OK(ppr_learner_act(learner, 1, nullptr, &decision));
    ck_assert_uint_eq(decision.action, 1);
    ck_assert_int_eq(decision.reason, PPR_REASON_EXPERT);
    uint32_t steps = 0;
    for (; advice_in(learner, 0) == 1 && steps < 1000; steps++) {
        show(learner, 0, steps % 2, 1 - steps % 2, 1);
    }
    ppr_learner_free(learner);
    ppr_tasks_free(sources);
    ppr_partitions_free(expert);
    return steps;
}

/* The rewards' deviation is half of the shortfall, so it should take half the firmness. */
START_TEST(an_expert_is_held_as_firmly_as_written) {
    ck_assert_uint_le(steps_to_overrule(2), 3);
    ck_assert_double_eq_tol(steps_to_overrule(100), 50, 3);
}

START_TEST(with_nothing_to_go_on_it_says_nothing) {
    ppr_tasks *none = blank_tasks(2, ARMS, 0.9);
    ppr_learner *learner = started_learner(none, nullptr, 0);
    ck_assert_uint_eq(advice_in(learner, 0), PPR_NONE);
    ck_assert_double_nan(value_of(learner, 0, 0));
    ck_assert_double_nan(explanation_of(learner).source_trust);
    NEAR(chance_of(learner, 0, 0), 1.0 / 3);
    ppr_learner_free(learner);
    ppr_tasks_free(none);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, features_set_the_first_advice, 0, COUNT(KINDS));
    tcase_add_test(tests, one_state_tells_of_another);
    tcase_add_test(tests, misleading_features_lose_trust_and_the_sources_keep_it);
    tcase_add_test(tests, a_task_like_no_source_is_believed);
    tcase_add_test(tests, a_missing_feature_is_averaged_over);
    tcase_add_test(tests, a_mix_of_sources_learns_an_exclusive_or);
    tcase_add_loop_test(tests, sparse_logs_show_that_nudging_helps, 0, 5);
    tcase_add_test(tests, an_expert_is_held_as_firmly_as_written);
    tcase_add_test(tests, with_nothing_to_go_on_it_says_nothing);
}

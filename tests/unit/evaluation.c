/* Off-policy evaluation of a policy that is fixed, so that the answers can be worked out. */
#include "support/csv_support.h"
#include "support/trials.h"

#include <ppr/evaluation.h>
#include <ppr/save.h>

#include <math.h>

static ppr_evaluation result;

/* Nudges those whose first feature is not 0. */
static ppr_status advise_by_feature(const ppr_agent *agent, uint32_t, double *scores) {
    scores[agent->features[0] != 0] = 1;
    return PPR_OK;
}

static ppr_status choose_anything(const ppr_agent *, uint32_t, ppr_choice *) {
    return PPR_OK;
}

/* A method that nudges exactly those whom it has seen. */
static ppr_status remember(const ppr_agent *agent, ppr_tasks *sources) {
    double *seen = nullptr;
    OK(ppr_store_doubles(agent->store, "seen", 41, &seen));
    ck_assert_uint_eq(ppr_tasks_count(sources), 32);
    for (uint32_t task = 0; task < ppr_tasks_count(sources); task++) {
        seen[(size_t)ppr_tasks_features(sources, task)[0]] = 1;
    }
    *(double **)agent->shared = seen;
    return PPR_OK;
}

static ppr_status advise_the_seen(const ppr_agent *agent, uint32_t, double *scores) {
    scores[(*(double **)agent->shared)[(size_t)agent->features[0]] != 0] = 1;
    return PPR_OK;
}

/* Added methods last as long as their context, so the tests have one of their own. */
static ppr_context *outer;
static uint64_t at_rest;

static void set_up(void) {
    outer = ctx;
    ck_assert(ppr_context_new(nullptr, &ctx) == PPR_OK);
    DECLARE(ppr_method, method);
    method.name = "fixed";
    method.choose = choose_anything;
    method.advise = advise_by_feature;
    OK(ppr_context_add_method(ctx, &method));
    method.name = "memory";
    method.shared_size = sizeof(double *);
    method.build = remember;
    method.advise = advise_the_seen;
    OK(ppr_context_add_method(ctx, &method));
    at_rest = ppr_context_memory(ctx);
}

static void tear_down(void) {
    ck_assert_uint_eq(ppr_context_memory(ctx), at_rest);
    ppr_context_free(ctx);
    ctx = outer;
}

static ppr_status try_method(ppr_tasks *people, const char *method) {
    DECLARE(ppr_evaluation_options, options);
    options.method = method;
    ppr_evaluation_init(&result, sizeof result);
    const ppr_status status = ppr_evaluate(ctx, people, &options, &result);
    ppr_tasks_free(people);
    return status;
}

static const char *report(void) {
    static char text[4096];
    OK(ppr_evaluation_text(ctx, &result, text, sizeof text, nullptr));
    return text;
}

typedef struct row {
    uint32_t action;
    int32_t ending;
    double reward;
    double probability;
} row;

/* People in a world of one state, each with the same rows, and their number from 1 as a feature. */
static ppr_tasks *alike(uint32_t count, double discount, const row *rows, size_t length) {
    DECLARE(ppr_domain_options, options);
    options.states = 1;
    options.actions = 2;
    options.discount = discount;
    ppr_domain *domain = nullptr;
    ppr_variables *variables = nullptr;
    ppr_tasks *people = nullptr;
    OK(ppr_domain_new(ctx, &options, nullptr, &domain));
    OK(ppr_variables_new(ctx, &variables));
    OK(ppr_variables_add_numeric(variables, "n", nullptr, 0, 0));
    OK(ppr_tasks_new(ctx, domain, variables, &people));
    for (uint32_t task = 0; task < count; task++) {
        OK(ppr_tasks_add(people, nullptr, &(double){task + 1}, nullptr));
        for (const row *at = rows; at < rows + length; at++) {
            const uint32_t state = 0;
            const ppr_log log = {sizeof log,  1,      &state,      &at->action,
                                 &at->reward, &state, &at->ending, &at->probability};
            OK(ppr_tasks_add_log(people, task, &log));
        }
    }
    ppr_variables_free(variables);
    ppr_domain_free(domain);
    return people;
}

#define ALIKE(count, discount, ...)                                                                \
    alike(count, discount, (const row[]){__VA_ARGS__}, COUNT(((const row[]){__VA_ARGS__})))

enum { GOES = PPR_CONTINUES, ENDS = PPR_TERMINAL, CUT = PPR_CUT_OFF };

/* The weights are 4 and 2 on nudges and 1 on the human's choice, whatever episode they are in. */
START_TEST(at_discount_0_each_row_is_weighed_alone) {
    OK(try_method(ALIKE(20, 0, {0, GOES, 1, 0.75}, {1, GOES, 8, 0.25}, {0, GOES, 2, 0.5},
                        {1, GOES, 5, 0.5}, {0, GOES, 3, 0.75}, {0, GOES, 7, NAN},
                        {0, CUT, 2, 0.75}),
                  "fixed"));
    ck_assert_double_eq_tol(result.weighted[PPR_ESTIMATE_PERSONALISED], (32 + 10 + 7) / 7.0, 1e-9);
    ck_assert_double_eq_tol(result.estimate[PPR_ESTIMATE_LOGGED], 4, 1e-9);
    ck_assert_double_eq_tol(result.weighted[PPR_ESTIMATE_PERSONALISED_OVER_LOGGED], 3, 1e-9);
    ck_assert_double_eq_tol(result.effective_size[PPR_ESTIMATE_PERSONALISED], 20 * 49 / 21.0, 1e-9);
    ck_assert(result.episodes == 140 && result.steps == 1 && result.overridden == 20);
    CONTAINS(report(), "with no probability: 20.");
    CONTAINS(report(), "46 of 140");
}
END_TEST

/* Of the episodes that begin with a nudge, one ends, one is cut off and two go on, so each second
 * step stands for one and a half. Those that begin without one do the same. */
START_TEST(a_cut_off_is_not_an_ending) {
    OK(try_method(ALIKE(40, 0.5, {1, ENDS, 4, 0.5}, {1, CUT, 4, 0.5}, {1, GOES, 4, 0.5},
                        {1, CUT, 8, 0.5}, {1, GOES, 4, 0.5}, {0, CUT, 0, 0.5}, {0, ENDS, 0, 0.5},
                        {0, CUT, 0, 0.5}, {0, GOES, 0, 0.5}, {1, CUT, 8, 0.5}, {0, GOES, 0, 0.5},
                        {0, CUT, 0, 0.5}),
                  "fixed"));
    ck_assert(result.episodes == 320 && result.steps == 2);
    ck_assert_double_eq_tol(result.weighted[PPR_ESTIMATE_PERSONALISED], 4 + 0.5 * 0.75 * 8, 1e-9);
    ck_assert_double_eq_tol(result.weighted[PPR_ESTIMATE_LOGGED], 2 + 0.5 * 0.75 * 4, 1e-9);
    CONTAINS(report(), "first 2 decisions, at discount 0.5");
}
END_TEST

#define MANY "fixed", .people = 1500, .features = 1, .effect = 1, .by_feature = 2, .baselines = 0.5

static const trial_plan large[] = {
    {MANY, .episodes = 10, .length = 1, .missing = 0.6},
    {MANY, .episodes = 10, .length = 1, .overriding = 0.4},
    {MANY, .episodes = 5, .length = 3, .by_person = 1, .adaptive = true},
    {MANY, .episodes = 10, .length = 4, .discount = 0.7, .cutting = 0.3},
    {MANY, .episodes = 10, .length = 3, .discount = 1, .ending = 0.3},
    {MANY, .episodes = 10, .length = 3, .discount = 0.9, .ending = 0.2, .cutting = 0.3,
     .missing = 0.3, .overriding = 0.2, .heavy_tails = true},
};

START_TEST(large_trials_give_the_true_values) {
    const trial_plan *plan = &large[_i];
    const uint32_t steps = plan->discount > 0 ? plan->length : 1;
    ppr_tasks *people = simulate_trial(plan, 1);
    const double truth = advised_value(plan, people, "fixed", steps);
    OK(try_method(people, "fixed"));
    ck_assert_uint_eq(result.steps, steps);
    ck_assert_double_le(result.ci95[PPR_ESTIMATE_PERSONALISED], truth / 50);
    ck_assert_double_eq_tol(result.estimate[PPR_ESTIMATE_PERSONALISED], truth,
                            1.5 * result.ci95[PPR_ESTIMATE_PERSONALISED]);
    ck_assert_double_eq_tol(result.weighted[PPR_ESTIMATE_PERSONALISED], truth,
                            1.5 * result.weighted_ci95[PPR_ESTIMATE_PERSONALISED]);
    if (!plan->adaptive) {
        ck_assert_double_eq_tol(result.estimate[PPR_ESTIMATE_LOGGED], logged_value(plan, steps),
                                1.5 * result.ci95[PPR_ESTIMATE_LOGGED]);
    }
}
END_TEST

/* That takes a second episode from each person, to learn their level from. This seed gives it. */
START_TEST(baselines_do_not_blur_a_difference) {
    trial_plan plan = {"fixed",        .people = 37,   .features = 1,        .episodes = 30,
                       .length = 3,    .effect = 1,    .discount = _i * 0.9, .cutting = 0.1,
                       .missing = 0.1, .by_feature = 2};
    OK(try_method(simulate_trial(&plan, 4), "fixed"));
    const double narrow = result.ci95[PPR_ESTIMATE_PERSONALISED_OVER_LOGGED];
    plan.baselines = 1000;
    OK(try_method(simulate_trial(&plan, 4), "fixed"));
    ck_assert_double_le(result.ci95[PPR_ESTIMATE_PERSONALISED_OVER_LOGGED], 2 * narrow);
    ck_assert_double_ge(result.weighted_ci95[PPR_ESTIMATE_PERSONALISED_OVER_LOGGED], 10 * narrow);
}
END_TEST

START_TEST(nobody_is_advised_by_a_library_that_saw_them) {
    OK(try_method(ALIKE(40, 0, {0, GOES, 0, 0.5}, {1, GOES, 1, 0.5}), "memory"));
    ck_assert_double_eq(result.weighted[PPR_ESTIMATE_PERSONALISED], 0);
    ck_assert_uint_eq(result.differences, 80);
    CONTAINS(report(), "the personalised policy does worse than the pooled policy");
    CONTAINS(report(), "the pooled policy does better than what was logged");
}
END_TEST

START_TEST(policies_that_agree_are_said_to) {
    OK(try_method(ALIKE(40, 0, {0, GOES, 0, 0.5}, {1, GOES, 1, 0.5}), "fixed"));
    CONTAINS(report(), "the personalised policy is the same as the pooled policy");
    OK(try_method(ALIKE(40, 0, {0, GOES, 0, 0.5}, {1, GOES, 1, 0.5}), "q"));
    CONTAINS(report(), "the personalised policy is the same as what was logged");
    CONTAINS(report(), "with no personalised advice: 80.");
    OK(try_method(ALIKE(40, 0, {0, GOES, 0.1, 0.4}, {1, GOES, 0.1, 0.6}), "fixed"));
    CONTAINS(report(), "cannot tell the personalised policy from what was logged");
}
END_TEST

static void check_unsupported(ppr_tasks *people, int32_t finding, const char *words) {
    OK(try_method(people, "fixed"));
    ck_assert_int_eq(result.finding[PPR_ESTIMATE_PERSONALISED], finding);
    ck_assert_int_eq(result.finding[PPR_ESTIMATE_PERSONALISED_OVER_LOGGED], finding);
    ck_assert_double_nan(result.estimate[PPR_ESTIMATE_PERSONALISED]);
    ck_assert_double_nan(result.weighted[PPR_ESTIMATE_PERSONALISED_OVER_POOLED]);
    CONTAINS(report(), words);
    ck_assert_ptr_null(strstr(report(), "that the personalised policy does"));
}

START_TEST(logs_that_cannot_support_a_policy_say_why) {
    check_unsupported(ALIKE(3, 0, {0, GOES, 0, 0.5}, {1, GOES, 1, 0.5}), PPR_FINDING_FEW_PEOPLE,
                      "fewer than 10 people");
    check_unsupported(ALIKE(29, 0, {0, GOES, 0, 0.5}, {1, GOES, 1, 0.5}), PPR_FINDING_FEW_MATCHES,
                      "too few decisions followed");
    const trial_plan long_episodes = {"fixed",       .people = 40, .features = 1,
                                      .episodes = 1, .length = 50, .discount = 0.95};
    check_unsupported(simulate_trial(&long_episodes, 0), PPR_FINDING_FEW_MATCHES,
                      "Shorter episodes");
    check_unsupported(ALIKE(40, 0, {0, GOES, 0, 0.5}, {1, GOES, 1, 0.5}, {0, GOES, 0, 1}),
                      PPR_FINDING_UNTRIED, "never tried");
    check_unsupported(ALIKE(40, 0, {0, GOES, 0, 0.5}, {1, GOES, NAN, 0.5}), PPR_FINDING_UNTRIED,
                      "never tried");
    check_unsupported(ALIKE(400, 0, {0, GOES, 0, 0.8}, {1, GOES, 1, 0.2}), PPR_FINDING_UNTRIED,
                      "do not fit");
    check_unsupported(
        ALIKE(20, 1, {1, GOES, 1e100, 1e-300}, {1, GOES, -1e100, 1e-300}, {1, ENDS, 1e100, 1e-300}),
        PPR_FINDING_FEW_MATCHES, "do not support");
}
END_TEST

START_TEST(the_seed_alone_decides_the_bits) {
    const trial_plan plan = {nullptr,     .people = 30,    .features = 2,  .episodes = 20,
                             .length = 2, .discount = 0.5, .by_feature = 1};
    ppr_evaluation runs[3];
    ppr_context *usual = ctx;
    for (uint32_t run = 0; run < 3; run++) {
        DECLARE(ppr_context_options, settings);
        DECLARE(ppr_evaluation_options, options);
        settings.threads = 1 + 2 * run;
        options.seed = run / 2;
        ck_assert(ppr_context_new(&settings, &ctx) == PPR_OK);
        ppr_tasks *people = simulate_trial(&plan, 3);
        ppr_evaluation_init(&runs[run], sizeof *runs);
        OK(ppr_evaluate(ctx, people, &options, &runs[run]));
        ppr_tasks_free(people);
        ppr_context_free(ctx);
    }
    ctx = usual;
    ck_assert_mem_eq(&runs[0], &runs[1], sizeof *runs);
    ck_assert(runs[0].ci95[PPR_ESTIMATE_POOLED] != runs[2].ci95[PPR_ESTIMATE_POOLED]);
}
END_TEST

START_TEST(bad_input_is_refused) {
    FAILS(try_method(ALIKE(1, 0, {0, GOES, 0, 0.5}), "fixed"), PPR_ERROR_INVALID, "at least 2");
    FAILS(try_method(ALIKE(9, 0, {0, GOES, 0, NAN}), "fixed"), PPR_ERROR_INVALID, "probability");
    FAILS(try_method(ALIKE(9, 0, {0, GOES, NAN, 1}), "fixed"), PPR_ERROR_INVALID, "rewards");
    FAILS(try_method(ALIKE(9, 0, {0, GOES, 0, 1}), "fixd"), PPR_ERROR_INVALID, "no method 'fixd'");
    FAILS(try_method(nullptr, "fixed"), PPR_ERROR_INVALID, "people");
    ppr_tasks *people = ALIKE(9, 0, {0, GOES, 0, 1});
    DECLARE(ppr_evaluation_options, options);
    options.resamples = 0;
    FAILS(ppr_evaluate(ctx, people, &options, &result), PPR_ERROR_INVALID, "resamples");
    FAILS(ppr_evaluate(ctx, people, nullptr, nullptr), PPR_ERROR_INVALID, "evaluation");
    ppr_tasks_free(people);
}
END_TEST

static ppr_status scenario(ppr_context *context) {
    static uint8_t saved[4096];
    static size_t length;
    if (length == 0) {
        ppr_tasks *made = ALIKE(3, 0.5, {0, GOES, 0, 0.5}, {1, CUT, 1, 0.5});
        OK(ppr_tasks_to_bytes(made, saved, sizeof saved, &length));
        ppr_tasks_free(made);
    }
    ppr_tasks *people = nullptr;
    DECLARE(ppr_evaluation_options, options);
    options.method = "ppr";
    options.folds = 2;
    options.resamples = 100;
    ppr_evaluation_init(&result, sizeof result);
    ppr_status status = ppr_tasks_from_bytes(context, saved, length, &people);
    status = status != PPR_OK ? status : ppr_evaluate(context, people, &options, &result);
    ppr_tasks_free(people);
    return status;
}

START_TEST(no_fault_crashes_or_leaks) {
    fail_at_every_turn(scenario);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, at_discount_0_each_row_is_weighed_alone);
    tcase_add_test(tests, a_cut_off_is_not_an_ending);
    tcase_add_loop_test(tests, large_trials_give_the_true_values, 0, COUNT(large));
    tcase_add_loop_test(tests, baselines_do_not_blur_a_difference, 0, 2);
    tcase_add_test(tests, nobody_is_advised_by_a_library_that_saw_them);
    tcase_add_test(tests, policies_that_agree_are_said_to);
    tcase_add_test(tests, logs_that_cannot_support_a_policy_say_why);
    tcase_add_test(tests, the_seed_alone_decides_the_bits);
    tcase_add_test(tests, bad_input_is_refused);
    tcase_add_test(tests, no_fault_crashes_or_leaks);
}

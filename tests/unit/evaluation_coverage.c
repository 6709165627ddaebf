/* Off-policy evaluation over many simulated trials. Set PPR_EVALUATION_TRIALS to run that many of
 * each kind, with the default method too, and print the figures. */
#include "support/trials.h"

#include <ppr/evaluation.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t wanted_trials;
static const char *const methods[] = {"ppr", nullptr};

typedef struct record {
    double covered[6]; /* In percent, like the rest. */
    double weighted_covered[6];
    double gains;
} record;

static void print_record(const char *title, const trial_plan *plan, const record *found) {
    printf("%s, %s: gain claimed %.1f; covered", title,
           plan->method != nullptr ? plan->method : "default", found->gains);
    for (int i = 0; i < 12; i++) {
        printf("%s %.1f", i == 6 ? "; weighted" : "",
               i < 6 ? found->covered[i] : found->weighted_covered[i - 6]);
    }
    putchar('\n');
    fflush(stdout);
}

/* The truth is that of the libraries built from everyone, which are what would be deployed. */
static void add_coverage(const trial_plan *plan, ppr_tasks *people, const ppr_evaluation *result,
                         record *found) {
    const double logged = logged_value(plan, result->steps);
    const double pooled = advised_value(plan, people, "pooled", result->steps);
    const double own = advised_value(plan, people, plan->method, result->steps);
    const double truth[] = {logged, pooled, own, pooled - logged, own - logged, own - pooled};
    for (int i = 0; i < 6; i++) {
        found->covered[i] += fabs(result->estimate[i] - truth[i]) <= result->ci95[i] + 1e-9;
        found->weighted_covered[i] +=
            fabs(result->weighted[i] - truth[i]) <= result->weighted_ci95[i] + 1e-9;
    }
}

static void add_trial(const trial_plan *plan, uint64_t seed, bool with_truth, record *found) {
    ppr_tasks *people = simulate_trial(plan, seed);
    DECLARE(ppr_evaluation_options, options);
    DECLARE(ppr_evaluation, result);
    options.method = plan->method;
    options.seed = seed;
    options.resamples = 200;
    OK(ppr_evaluate(ctx, people, &options, &result));
    if (with_truth) {
        add_coverage(plan, people, &result, found);
    }
    found->gains += result.finding[PPR_ESTIMATE_PERSONALISED_OVER_POOLED] == PPR_FINDING_BETTER;
    ppr_tasks_free(people);
}

static record run_trials(const char *title, const trial_plan *plan, uint64_t trials,
                         bool with_truth) {
    trials = wanted_trials > 0 ? wanted_trials : trials;
    /* Threads only slow down jobs this small. */
    ppr_context *usual = ctx;
    ck_assert(ppr_context_new(nullptr, &ctx) == PPR_OK);
    record found = {};
    for (uint64_t trial = 0; trial < trials; trial++) {
        add_trial(plan, trial, with_truth || wanted_trials > 0, &found);
    }
    ppr_context_free(ctx);
    ctx = usual;
    for (int i = 0; i < 6; i++) {
        found.covered[i] = 100 * found.covered[i] / (double)trials;
        found.weighted_covered[i] = 100 * found.weighted_covered[i] / (double)trials;
    }
    found.gains = 100 * found.gains / (double)trials;
    if (wanted_trials > 0) {
        print_record(title, plan, &found);
    }
    return found;
}

typedef struct scenario {
    const char *title;
    trial_plan plan;
} scenario;

#define FEW .people = 37, .features = 3

static const scenario with_gains[] = {
    {"heavy tails",
     {FEW, .episodes = 40, .length = 1, .effect = 0.4, .by_feature = 0.8, .by_person = 0.3,
      .baselines = 3, .heavy_tails = true}},
    {"gaps and overrides",
     {FEW, .episodes = 40, .length = 1, .effect = 0.8, .by_feature = 1.6, .baselines = 2,
      .missing = 0.3, .overriding = 0.2}},
    {"episodes",
     {FEW, .episodes = 20, .length = 3, .discount = 0.8, .effect = 1, .by_feature = 3,
      .baselines = 2, .ending = 0.05, .cutting = 0.2}},
};

START_TEST(intervals_cover_the_truth) {
    const scenario *kind = &with_gains[(size_t)_i % COUNT(with_gains)];
    trial_plan plan = kind->plan;
    plan.method = methods[(size_t)_i / COUNT(with_gains)];
    const record found = run_trials(kind->title, &plan, 200, true);
    for (int i = 0; i < 6; i++) {
        ck_assert_msg(found.covered[i] >= 90 && found.covered[i] <= 99,
                      "estimate %d is covered in %g%%", i, found.covered[i]);
        /* With heavy tails and no model to take out baselines, differences err wide. */
        const double most = plan.heavy_tails && i >= PPR_ESTIMATE_POOLED_OVER_LOGGED ? 100 : 99;
        ck_assert_msg(found.weighted_covered[i] >= 90 && found.weighted_covered[i] <= most,
                      "weighted estimate %d is covered in %g%%", i, found.weighted_covered[i]);
    }
}
END_TEST

/* People do differ in the first two, so that trees are tempted to split. */
static const scenario without_gains[] = {
    {"no feature matters",
     {.people = 37, .features = 5, .episodes = 40, .length = 1, .by_person = 0.7, .baselines = 1}},
    {"no feature matters, wild baselines",
     {.people = 37,
      .features = 3,
      .episodes = 40,
      .length = 1,
      .effect = 0.1,
      .by_person = 0.3,
      .baselines = 50,
      .heavy_tails = true,
      .wild_baselines = true}},
    {"nothing matters", {.people = 37, .features = 3, .episodes = 20, .length = 1}},
};

START_TEST(no_gain_is_claimed_where_no_feature_matters) {
    trial_plan plan = without_gains[_i / 2].plan;
    plan.method = methods[_i % 2];
    const record found = run_trials(without_gains[_i / 2].title, &plan, 200, false);
    ck_assert_double_le(found.gains, 5);
}
END_TEST

START_TEST(a_real_gain_is_found) {
    const trial_plan plan = {.method = methods[_i],
                             .people = 100,
                             .features = 3,
                             .episodes = 80,
                             .length = 1,
                             .effect = 0.2,
                             .by_feature = 1,
                             .baselines = 5,
                             .heavy_tails = true};
    ck_assert_double_ge(run_trials("a real gain", &plan, 20, false).gains, 85);
}
END_TEST

void add_tests(TCase *tests) {
    const char *wanted = getenv("PPR_EVALUATION_TRIALS");
    wanted_trials = wanted != nullptr ? strtoull(wanted, nullptr, 10) : 0;
    tcase_add_loop_test(tests, intervals_cover_the_truth, 0,
                        (wanted != nullptr ? 2 : 1) * (int)COUNT(with_gains));
    tcase_add_loop_test(tests, no_gain_is_claimed_where_no_feature_matters, 0,
                        2 * COUNT(without_gains));
    tcase_add_loop_test(tests, a_real_gain_is_found, 0, 2);
}

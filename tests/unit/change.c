/* The product partition model. Expected values come from summing over every partition outside the
 * library, with the integrals done numerically. */
#include "support/support.h"

#include <ppr/change.h>

#include <math.h>

static const double series[] = {0.1, -0.4, 0.3, 0.0, -0.2, 0.5, 1.6, 1.1, 1.9, 1.4,
                                1.2, 1.7,  1.5, 0.2, -0.1, 0.6, 0.3, 0.9, 0.4, -0.3};

START_TEST(twelve_points_give_the_known_posterior_at_any_level_and_scale) {
    static const double scales[] = {1, -3, 1e-200, 1e200};
    const double expected[] = {.033548, .047003, .034480, .039058, .200478, .835875,
                               .045228, .051494, .035507, .033018, .039822};
    double points[12];
    double chances[11];
    for (size_t i = 0; i < COUNT(points); i++) {
        points[i] = (series[i] + 100 * _i) * scales[_i];
    }
    OK(ppr_change_posterior(ctx, points, COUNT(points), nullptr, chances));
    for (size_t i = 0; i < COUNT(chances); i++) {
        ck_assert_double_eq_tol(chances[i], expected[i], 1e-6);
    }
}

START_TEST(sampling_comes_close_to_the_sum_over_partitions) {
    const double expected[] = {.0417, .0569, .0423, .0465, .2124, .8409, .0524, .0612, .0446, .0429,
                               .0490, .0688, .9270, .0648, .0796, .0466, .0525, .0715, .1549};
    DECLARE(ppr_change_options, options);
    options.sweeps = 20000;
    double chances[19];
    OK(ppr_change_posterior(ctx, series, COUNT(series), &options, chances));
    for (size_t i = 0; i < COUNT(chances); i++) {
        ck_assert_double_eq_tol(chances[i], expected[i], 0.015);
    }
}

/* The formula as it stands, by the midpoint rule in the square roots of p and w. */
static double weight_by_hand(const ppr_change_options *options, double blocks, double count,
                             double within, double between) {
    double by_p = 0;
    double by_w = 0;
    for (int i = 0; i < 4000; i++) {
        const double root = (i + 0.5) / 4000;
        const double p = options->cut_chance * root * root;
        const double w = options->noise_share * root * root;
        by_p += root * pow(p, blocks - 1) * pow(1 - p, count - blocks);
        by_w += root * pow(w, (blocks - 1) / 2) * pow(within + between * w, -(count - 1) / 2);
    }
    return by_p * by_w;
}

START_TEST(three_points_follow_the_formula_under_other_priors) {
    DECLARE(ppr_change_options, options);
    options.cut_chance = _i == 0 ? 1 : 0.4;
    options.noise_share = _i == 0 ? 0.7 : 1;
    options.variance_floor = 0.05;
    /* For 0, 1, 5 the sum of squares is 14, and the floor under W is 0.1. */
    const double none = weight_by_hand(&options, 1, 3, 14, 0);
    const double first = weight_by_hand(&options, 2, 3, 8, 6);
    const double second = weight_by_hand(&options, 2, 3, 0.5, 13.5);
    const double both = weight_by_hand(&options, 3, 3, 0.1, 14);
    double chances[2];
    OK(ppr_change_posterior(ctx, (double[]){0, 1, 5}, 3, &options, chances));
    ck_assert_double_eq_tol(chances[0], (first + both) / (none + first + second + both), 1e-6);
    ck_assert_double_eq_tol(chances[1], (second + both) / (none + first + second + both), 1e-6);
}

START_TEST(a_short_block_is_found_in_a_long_series_with_or_without_noise) {
    static double points[600];
    static double chances[599];
    ppr_random *random = nullptr;
    OK(ppr_random_new(ctx, 5, &random));
    for (size_t i = 0; i < COUNT(points); i++) {
        points[i] = (i >= 300 && i < 304) + _i * 0.1 * ppr_random_normal(random);
    }
    DECLARE(ppr_change_options, options);
    options.sweeps = 100;
    OK(ppr_change_posterior(ctx, points, COUNT(points), &options, chances));
    for (size_t i = 0; i < COUNT(chances); i++) {
        ck_assert_double_eq_tol(chances[i], i == 299 || i == 303, 0.3);
    }
    ppr_random_free(random);
}

START_TEST(a_constant_series_has_no_likely_cut) {
    static const double points[40];
    double chances[39];
    for (size_t count = 2; count <= COUNT(points); count += count < 10 ? 1 : 30) {
        OK(ppr_change_posterior(ctx, points, count, nullptr, chances));
        for (size_t i = 0; i + 1 < count; i++) {
            ck_assert(chances[i] > 0 && chances[i] < 0.1);
        }
    }
}

START_TEST(bad_input_is_refused_and_nothing_is_written) {
    double chances[2] = {7, 7};
    DECLARE(ppr_change_options, options);
    OK(ppr_change_posterior(ctx, series, 0, nullptr, chances));
    OK(ppr_change_posterior(ctx, series, 1, nullptr, chances));
    FAILS(ppr_change_posterior(ctx, (double[]){1, NAN, 2}, 3, nullptr, chances), PPR_ERROR_INVALID,
          "point 1");
    FAILS(ppr_change_posterior(ctx, series, UINT64_MAX, nullptr, chances), PPR_ERROR_LIMIT,
          "points");
    FAILS(ppr_change_posterior(ctx, nullptr, 3, nullptr, chances), PPR_ERROR_INVALID, "series");
    options.sweeps = 0;
    FAILS(ppr_change_posterior(ctx, series, 3, &options, chances), PPR_ERROR_INVALID, "sweeps");
    options.variance_floor = -1;
    FAILS(ppr_change_posterior(ctx, series, 3, &options, chances), PPR_ERROR_INVALID, "floor");
    options.cut_chance = 0;
    FAILS(ppr_change_posterior(ctx, series, 3, &options, chances), PPR_ERROR_INVALID, "cut_chance");
    ck_assert(chances[0] == 7 && chances[1] == 7);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, twelve_points_give_the_known_posterior_at_any_level_and_scale, 0, 4);
    tcase_add_test(tests, sampling_comes_close_to_the_sum_over_partitions);
    tcase_add_loop_test(tests, three_points_follow_the_formula_under_other_priors, 0, 2);
    tcase_add_loop_test(tests, a_short_block_is_found_in_a_long_series_with_or_without_noise, 0, 2);
    tcase_add_test(tests, a_constant_series_has_no_likely_cut);
    tcase_add_test(tests, bad_input_is_refused_and_nothing_is_written);
}

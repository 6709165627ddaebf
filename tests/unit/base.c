#include "support/support.h"

#include "base/context.h"
#include "base/names.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>

START_TEST(xoshiro_gives_its_published_sequence) {
    ppr_random random = {{1, 2, 3, 4}};
    ck_assert_uint_eq(ppr_random_bits(&random), 41943041);
    ck_assert_uint_eq(ppr_random_bits(&random), 58720359);
    ck_assert_uint_eq(ppr_random_bits(&random), 3588806011781223);
}

START_TEST(normal_draws_have_the_right_moments) {
    ppr_random *random = nullptr;
    OK(ppr_random_new(ctx, 5, &random));
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < 100000; i++) {
        const double draw = ppr_random_normal(random);
        sum += draw;
        squares += draw * draw;
    }
    ck_assert_double_eq_tol(sum / 1e5, 0, 0.015);
    ck_assert_double_eq_tol(squares / 1e5, 1, 0.02);
    ppr_random_free(random);
}

START_TEST(numbers_are_read_strictly_and_written_exactly) {
    double value = 0;
    const char *bad[] = {"", " 1", "1 ", "0x10", "inf", "nan", "1e999", "1,5", "--1", "."};
    for (size_t i = 0; i < COUNT(bad); i++) {
        ck_assert_msg(!ppr_parse_number(bad[i], strlen(bad[i]), &value), "took '%s'", bad[i]);
    }
    ck_assert(ppr_parse_number("-2.5e3x", 6, &value));
    ck_assert_double_eq(value, -2500);
    ck_assert_str_eq(format("%s", ppr_number_text(0.1).text), "0.1");
    ck_assert_str_eq(format("%s", ppr_number_text(0.1 + 0.2).text), "0.30000000000000004");
}

START_TEST(names_match_exactly_first_and_then_in_any_case) {
    ppr_pool pool = {.ctx = ctx};
    ppr_names names = {};
    for (int i = 0; i < 100; i++) {
        OK(ppr_names_add(&pool, &names, "name", format("Name%d", i)));
    }
    OK(ppr_names_add(&pool, &names, "name", "NAME7"));
    FAILS(ppr_names_add(&pool, &names, "name", "Name3"), PPR_ERROR_INVALID, "'Name3' is given");
    ck_assert_uint_eq(ppr_names_find(&names, "name42", 6), 42);
    ck_assert_uint_eq(ppr_names_find(&names, "NAME7", 5), 100);
    ck_assert_uint_eq(ppr_names_find(&names, "name7", 5), PPR_NONE);
    ppr_pool_clear(&pool);
}

static bool smaller(const void *a, const void *b, const void *) {
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

static int compare(const void *a, const void *b) {
    return smaller(b, a, nullptr) - smaller(a, b, nullptr);
}

START_TEST(sorting_agrees_with_qsort) {
    ppr_random random = ppr_random_start(1);
    for (size_t count = 0; count < 60; count++) {
        uint32_t ours[60] = {};
        uint32_t theirs[60] = {};
        for (size_t i = 0; i < count; i++) {
            ours[i] = theirs[i] = ppr_random_below(&random, 20);
        }
        ppr_sort(ours, count, sizeof *ours, smaller, nullptr);
        qsort(theirs, count, sizeof *theirs, compare);
        ck_assert_mem_eq(ours, theirs, sizeof ours);
    }
}

static ppr_status fail_from_ten(ppr_context *context, void *, size_t index, uint32_t) {
    return index < 10 ? PPR_OK : INVALID(context, "item %zu", index);
}

START_TEST(a_parallel_loop_reports_its_lowest_failure) {
    for (int i = 0; i < 50; i++) {
        FAILS(ppr_parallel(ctx, "test", 100, 7, fail_from_ten, nullptr), PPR_ERROR_INVALID,
              "item 10");
    }
}

static ppr_status cancel(void *, const char *, uint64_t done, uint64_t) {
    return done < 3 ? PPR_OK : PPR_ERROR_CANCELLED;
}

START_TEST(progress_can_cancel) {
    DECLARE(ppr_context_options, options);
    options.progress = cancel;
    ppr_context *own = nullptr;
    OK(ppr_context_new(&options, &own));
    ck_assert_int_eq(ppr_parallel(own, "counting", 9, 1, fail_from_ten, nullptr),
                     PPR_ERROR_CANCELLED);
    ck_assert_str_eq(ppr_context_error(own), "counting: cancelled");
    ppr_context_free(own);
}

START_TEST(the_memory_ceiling_says_what_was_needed) {
    DECLARE(ppr_context_options, options);
    options.memory_ceiling = 100000;
    ppr_context *own = nullptr;
    OK(ppr_context_new(&options, &own));
    void *memory = nullptr;
    ck_assert_int_eq(ppr_context_allocate(own, 1000, 1000, &memory), PPR_ERROR_LIMIT);
    CONTAINS(ppr_context_error(own), "at least 100");
    ck_assert_int_eq(ppr_context_allocate(own, SIZE_MAX / 2, 4, &memory), PPR_ERROR_LIMIT);
    ck_assert_int_eq(ppr_context_allocate(own, 10, 1000, &memory), PPR_OK);
    ppr_context_deallocate(own, memory);
    ppr_context_free(own);
}

START_TEST(variables_parse_labels_numbers_and_missing) {
    ppr_variables *variables = nullptr;
    OK(ppr_variables_new(ctx, &variables));
    OK(ppr_variables_add_nominal(variables, "job", (const char *[]){"desk", "active"}, 2, 0));
    OK(ppr_variables_add_numeric(variables, "age", nullptr, 0, 0));
    FAILS(ppr_variables_add_numeric(variables, "age", nullptr, 0, 0), PPR_ERROR_INVALID, "twice");
    FAILS(ppr_variables_add_numeric(variables, "x", (double[]){2, 1}, 2, 0), PPR_ERROR_INVALID,
          "edge 1");
    double value = 0;
    OK(ppr_variables_parse(ctx, variables, 0, "Active", &value));
    ck_assert_double_eq(value, 1);
    OK(ppr_variables_parse(ctx, variables, 1, "NA", &value));
    ck_assert(isnan(value));
    FAILS(ppr_variables_parse(ctx, variables, 0, "pilot", &value), PPR_ERROR_INVALID,
          "job has no value 'pilot'; it has desk, active");
    FAILS(ppr_variables_parse(ctx, variables, 1, "old", &value), PPR_ERROR_INVALID, "a number");
    ppr_variables_free(variables);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, xoshiro_gives_its_published_sequence);
    tcase_add_test(tests, normal_draws_have_the_right_moments);
    tcase_add_test(tests, numbers_are_read_strictly_and_written_exactly);
    tcase_add_test(tests, names_match_exactly_first_and_then_in_any_case);
    tcase_add_test(tests, sorting_agrees_with_qsort);
    tcase_add_test(tests, a_parallel_loop_reports_its_lowest_failure);
    tcase_add_test(tests, progress_can_cancel);
    tcase_add_test(tests, the_memory_ceiling_says_what_was_needed);
    tcase_add_test(tests, variables_parse_labels_numbers_and_missing);
}

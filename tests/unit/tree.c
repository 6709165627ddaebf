/* Single trees. j48.c compares the fitting itself with Weka's. */
#include "support/trees.h"

#include <math.h>
#include <stdio.h>

/* Quinlan's days for golf: outlook, humidity, windy, and whether to play. */
static const double DAYS[14][4] = {
    {0, 85, 1, 1}, {0, 90, 0, 1}, {1, 86, 1, 0}, {2, 96, 1, 0}, {2, 80, 1, 0},
    {2, 70, 0, 1}, {1, 65, 0, 0}, {0, 95, 1, 1}, {0, 70, 1, 0}, {2, 80, 1, 0},
    {0, 70, 0, 0}, {1, 90, 0, 0}, {1, 75, 1, 0}, {2, 91, 0, 1},
};

static ppr_variables *golf_columns(void) {
    ppr_variables *columns = nullptr;
    const char *const outlooks[] = {"sunny", "overcast", "rainy"};
    const char *const answers[] = {"yes", "no"};
    OK(ppr_variables_new(ctx, &columns));
    OK(ppr_variables_add_nominal(columns, "outlook", outlooks, 3, 0));
    OK(ppr_variables_add_numeric(columns, "humidity", nullptr, 0, 0));
    OK(ppr_variables_add_nominal(columns, "windy", answers, 2, 0));
    OK(ppr_variables_add_nominal(columns, "play", answers, 2, 0));
    return columns;
}

static ppr_tree *golf_tree(uint32_t height, uint64_t rows) {
    ppr_variables *columns = golf_columns();
    ppr_tree *tree = nullptr;
    DECLARE(ppr_tree_options, options);
    options.height = height;
    OK(ppr_tree_fit(ctx, columns, 3, (const double *)DAYS, rows, &options, &tree));
    ppr_variables_free(columns);
    return tree;
}

START_TEST(trees_print_in_the_datas_words) {
    static const struct {
        uint32_t height, rows, leaves;
        const char *text;
    } CASES[] = {
        {PPR_NONE, 14, 5,
         "outlook = sunny:\n|   humidity <= 75: yes (2 cases)\n|   humidity > 75: no (3 cases)\n"
         "outlook = overcast: yes (4 cases)\n"
         "outlook = rainy:\n|   windy = yes: no (2 cases)\n|   windy = no: yes (3 cases)\n"},
        {1, 14, 3,
         "outlook = sunny: no (3 of 5 cases; 2 for yes)\noutlook = overcast: yes (4 cases)\n"
         "outlook = rainy: yes (3 of 5 cases; 2 for no)\n"},
        {0, 14, 1, "yes (9 of 14 cases; 5 for no)\n"},
        {PPR_NONE, 0, 1, "no class (no cases)\n"},
    };
    ppr_tree *tree = golf_tree(CASES[_i].height, CASES[_i].rows);
    WHOLE_TEXT(text, ppr_tree_text, tree);
    ck_assert_str_eq(text, CASES[_i].text);
    ck_assert_uint_eq(ppr_tree_leaves(tree), CASES[_i].leaves);
    ck_assert_uint_eq(ppr_tree_leaf_class(tree, CASES[_i].leaves), PPR_NONE);
    FAILS(ppr_tree_text(ctx, tree, text, 5, nullptr), PPR_ERROR_BUFFER, "needed");
    ppr_tree_free(tree);
}
END_TEST

START_TEST(a_missing_value_goes_down_every_branch) {
    ppr_tree *tree = golf_tree(PPR_NONE, 14);
    const double day[] = {NAN, NAN, 0, NAN};
    const double wanted[] = {2.0 / 14, 3.0 / 14, 4.0 / 14, 5.0 / 14};
    uint32_t leaves[5];
    double shares[5];
    size_t count = 0;
    OK(ppr_tree_reach(ctx, tree, day, leaves, shares, 5, &count));
    ck_assert_uint_eq(count, 4);
    for (uint32_t i = 0; i < 4; i++) {
        ck_assert_uint_eq(leaves[i], i);
        ck_assert_double_eq_tol(shares[i], wanted[i], 1e-12);
    }
    uint32_t play = 0;
    OK(ppr_tree_classify(ctx, tree, day, &play));
    ck_assert_uint_eq(play, 1); /* 3 + 5 against 2 + 4. */
    FAILS(ppr_tree_reach(ctx, tree, day, leaves, nullptr, 2, &count), PPR_ERROR_BUFFER, "4");
    FAILS(ppr_tree_classify(ctx, tree, (double[]){3, 0, 0, 0}, &play), PPR_ERROR_INVALID,
          "outlook is 3");
    ppr_tree_free(tree);
}
END_TEST

START_TEST(bad_tables_are_refused) {
    ppr_variables *columns = golf_columns();
    ppr_tree *tree = nullptr;
    const double rows[] = {0, 1, 0, 0, 0, INFINITY, 0, 0};
    DECLARE(ppr_tree_options, options);
    FAILS(ppr_tree_fit(ctx, columns, 3, rows, 2, nullptr, &tree), PPR_ERROR_INVALID,
          "row 1: humidity");
    FAILS(ppr_tree_fit(ctx, columns, 1, rows, 1, nullptr, &tree), PPR_ERROR_INVALID, "numeric");
    FAILS(ppr_tree_fit(ctx, columns, 4, rows, 1, nullptr, &tree), PPR_ERROR_INVALID, "range");
    FAILS(ppr_tree_fit(ctx, columns, 3, rows, UINT64_MAX, nullptr, &tree), PPR_ERROR_LIMIT, "rows");
    options.confidence = NAN;
    FAILS(ppr_tree_fit(ctx, columns, 3, rows, 1, &options, &tree), PPR_ERROR_INVALID, "confidence");
    ck_assert_ptr_null(tree);
    ppr_variables_free(columns);
}
END_TEST

/* Fits a numeric column, or a nominal one with a label for each class, to runs of one class. */
static ppr_tree *fit_runs(uint32_t runs, uint32_t length, uint32_t classes, bool numeric) {
    const char **labels = nullptr;
    double *rows = nullptr;
    OK(ppr_context_allocate(ctx, classes, sizeof *labels, (void **)&labels));
    OK(ppr_context_allocate(ctx, 2ULL * runs * length, sizeof *rows, (void **)&rows));
    for (uint32_t i = 0; i < classes; i++) {
        labels[i] = format("%u", i);
    }
    for (size_t i = 0; i < (size_t)runs * length; i++) {
        const size_t run = i / length;
        rows[2 * i] = (double)run;
        rows[2 * i + 1] = (double)(run % classes);
    }
    ppr_variables *columns = nullptr;
    ppr_tree *tree = nullptr;
    OK(ppr_variables_new(ctx, &columns));
    OK(numeric ? ppr_variables_add_numeric(columns, "x", nullptr, 0, 0)
               : ppr_variables_add_nominal(columns, "x", labels, classes, 0));
    OK(ppr_variables_add_nominal(columns, "y", labels, classes, 0));
    OK(ppr_tree_fit(ctx, columns, 1, rows, (uint64_t)runs * length, nullptr, &tree));
    ppr_variables_free(columns);
    ppr_context_deallocate(ctx, (void *)labels);
    ppr_context_deallocate(ctx, rows);
    return tree;
}

START_TEST(deep_trees_and_many_classes_are_learned_exactly) {
    /* Alternating classes make a chain, with a level for each run. */
    const uint32_t runs = _i == 0 ? 400 : 10000;
    const uint32_t classes = _i == 0 ? 2 : runs;
    ppr_tree *tree = fit_runs(runs, _i == 0 ? 25 : 3, classes, _i < 2);
    ck_assert_uint_eq(ppr_tree_leaves(tree), runs);
    uint32_t right = 0;
    for (uint32_t run = 0; run < runs; run++) {
        uint32_t label = PPR_NONE;
        right += ppr_tree_classify(ctx, tree, (double[]){run, NAN}, &label) == PPR_OK &&
                 label == run % classes;
    }
    ck_assert_uint_eq(right, runs);
    size_t reached = 0;
    OK(ppr_tree_reach(ctx, tree, (double[]){NAN, NAN}, nullptr, nullptr, 0, &reached));
    ck_assert_uint_eq(reached, runs);
    ppr_tree_free(tree);
}
END_TEST

START_TEST(the_one_feature_that_matters_is_found_among_a_thousand) {
    constexpr uint32_t WIDTH = 1001;
    static double rows[100][WIDTH];
    const char *const labels[] = {"no", "yes"};
    uint64_t seed = 1;
    ppr_variables *columns = nullptr;
    ppr_tree *tree = nullptr;
    OK(ppr_variables_new(ctx, &columns));
    for (uint32_t column = 0; column < WIDTH; column++) {
        const char *name = format("x%u", column);
        OK(column % 2 ? ppr_variables_add_numeric(columns, name, nullptr, 0, 0)
                      : ppr_variables_add_nominal(columns, name, labels, 2, 0));
        for (size_t row = 0; row < COUNT(rows); row++) {
            rows[row][column] =
                column + 1 < WIDTH ? draw(&seed, column % 2 ? 10 : 2) : rows[row][777] > 4;
        }
    }
    OK(ppr_tree_fit(ctx, columns, WIDTH - 1, (double *)rows, COUNT(rows), nullptr, &tree));
    WHOLE_TEXT(text, ppr_tree_text, tree);
    CONTAINS(text, "x777 <= 4: no (");
    ck_assert_uint_eq(ppr_tree_nodes(tree), 3);
    ppr_tree_free(tree);
    ppr_variables_free(columns);
}
END_TEST

START_TEST(labels_stay_text_in_dot) {
    const char *const labels[] = {"say \"hi\"]; x", "`a` \\N\nb &lt;\\"};
    const double rows[] = {0, 0, 0, 0, 1, 1, 1, 1};
    ppr_variables *columns = nullptr;
    ppr_tree *tree = nullptr;
    OK(ppr_variables_new(ctx, &columns));
    OK(ppr_variables_add_nominal(columns, "<b>", labels, 2, 0));
    OK(ppr_variables_add_nominal(columns, "y", labels, 2, 0));
    OK(ppr_tree_fit(ctx, columns, 1, rows, 4, nullptr, &tree));
    WHOLE_TEXT(dot, ppr_tree_dot, tree);
    CONTAINS(dot, "label=\"<b> = say \\\"hi\\\"]; x\"");
    CONTAINS(dot, "label=\"`a` \\\\N\\nb &amp;lt;\\\\\\n(2 cases)\"");
    if (run_command("command -v dot", nullptr, nullptr) == 0) {
        char *json = nullptr;
        ck_assert_int_eq(
            run_command(format("dot -Tjson '%s'", write_file("tree.dot", dot)), &json, nullptr), 0);
        CONTAINS(json, "\"text\": \"<b> = say \\\"hi\\\"]; x\"");
        CONTAINS(json, "\"text\": \"`a` \\\\N\"");
        CONTAINS(json, "\"text\": \"b &lt;\\\\\"");
    } else {
        puts("SKIPPED: drawing a tree, which needs Graphviz");
    }
    ppr_tree_free(tree);
    ppr_variables_free(columns);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, trees_print_in_the_datas_words, 0, 4);
    tcase_add_test(tests, a_missing_value_goes_down_every_branch);
    tcase_add_test(tests, bad_tables_are_refused);
    tcase_add_loop_test(tests, deep_trees_and_many_classes_are_learned_exactly, 0, 3);
    tcase_add_test(tests, the_one_feature_that_matters_is_found_among_a_thousand);
    tcase_add_test(tests, labels_stay_text_in_dot);
}

/* Compares every split, leaf and prediction with those of Weka's J48. */
#include "support/support.h"

#include "base/random.h"
#include "tree/tree.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WEKA "/usr/share/java/weka.jar"
#define EXAMPLES "/usr/share/doc/weka/examples"

/* What tests/weka/Oracle.java printed, and has not been read yet. */
static char *answer;

static double next_number(void) {
    char *start = answer;
    const double number = strtod(start, &answer);
    if (answer == start) {
        ck_abort_msg("J48's answer has '%.20s' for a number", start);
    }
    return number;
}

static bool next_is(const char *word) {
    answer += strspn(answer, " ");
    const bool found = strncmp(answer, word, strlen(word)) == 0;
    answer += found ? strlen(word) : 0;
    return found;
}

static void ask_j48(const char *list) {
    char *errors = nullptr;
    const int status = run_command(format("java -XX:TieredStopAtLevel=1 -cp " WEKA " '%s' '%s'",
                                          source_path("tests/weka/Oracle.java"), list),
                                   &answer, &errors);
    ck_assert_msg(status == 0, "%.2000s", errors);
}

typedef struct table {
    ppr_variables *columns;
    double *values;
    uint32_t width;
    uint32_t rows;
} table;

static table read_table(void) {
    table data = {};
    data.width = (uint32_t)next_number();
    data.rows = (uint32_t)next_number();
    OK(ppr_variables_new(ctx, &data.columns));
    for (uint32_t column = 0; column < data.width; column++) {
        const char *labels[100];
        const uint32_t count = (uint32_t)next_number();
        ck_assert_uint_le(count, COUNT(labels));
        for (uint32_t i = 0; i < count; i++) {
            labels[i] = format("%u", i);
        }
        const char *name = format("x%u", column);
        OK(count > 0 ? ppr_variables_add_nominal(data.columns, name, labels, count, 0)
                     : ppr_variables_add_numeric(data.columns, name, nullptr, 0, 0));
    }
    const size_t cells = (size_t)data.rows * data.width;
    OK(ppr_context_allocate(ctx, cells, sizeof(double), (void **)&data.values));
    for (size_t i = 0; i < cells; i++) {
        data.values[i] = next_number();
    }
    return data;
}

static void compare_nodes(const char *name, const ppr_tree *tree, const table *data) {
    for (uint32_t at = 0; at != PPR_NONE; at = ppr_tree_next(tree, at, true)) {
        const ppr_node *node = &tree->parts.nodes[at];
        const char *theirs = answer;
        bool same = next_is(node->branches > 0 ? "test" : "leaf");
        const double index = same ? next_number() : 0;
        const double number = same ? next_number() : 0;
        if (node->branches > 0) {
            same = same && index == node->feature &&
                   (!data->columns->items[node->feature].numeric || number == node->threshold);
        } else {
            same = same && index == node->label && fabs(number - node->weight) < 1e-6;
        }
        if (!same) {
            ck_abort_msg("%s, depth %u: column %d at %g, class %u, weight %g; J48 has %.40s", name,
                         node->depth, (int)node->feature, node->threshold, node->label,
                         node->weight, theirs);
        }
    }
    ck_assert_msg(next_is("end"), "%s: J48 has more nodes", name);
}

/* Returns how many rows are classified rightly. */
static uint32_t compare_classes(const char *name, const ppr_tree *tree, const table *data) {
    uint32_t correct = 0;
    for (uint32_t row = 0; row < data->rows; row++) {
        double values[100];
        memcpy(values, data->values + (size_t)row * data->width, data->width * sizeof *values);
        const uint32_t whole = ppr_tree_class_of(tree, values);
        correct += whole == values[data->width - 1];
        for (uint32_t column = row % 3; column < data->width; column += 3) {
            values[column] = NAN;
        }
        if (whole != next_number() || ppr_tree_class_of(tree, values) != next_number()) {
            ck_abort_msg("%s: row %u gets another class from J48", name, row);
        }
    }
    return correct;
}

/* Compares the next table's trees, and returns the pruned one's "leaves/nodes/correct". */
static const char *compare_table(const char *name) {
    const table data = read_table();
    const char *summary = nullptr;
    DECLARE(ppr_tree_options, options);
    for (options.prune = 1; options.prune >= 0; options.prune--) {
        ppr_tree *tree = nullptr;
        const char *which = format("%s, %s", name, options.prune ? "pruned" : "unpruned");
        OK(ppr_tree_fit(ctx, data.columns, data.width - 1, data.values, data.rows, &options,
                        &tree));
        compare_nodes(which, tree, &data);
        const uint32_t correct = compare_classes(which, tree, &data);
        if (options.prune) {
            summary = format("%u/%u/%u", ppr_tree_leaves(tree), ppr_tree_nodes(tree), correct);
        }
        ppr_tree_free(tree);
    }
    ppr_context_deallocate(ctx, data.values);
    ppr_variables_free(data.columns);
    return summary;
}

static uint32_t below(ppr_random *random, uint32_t count) {
    return (uint32_t)(ppr_random_bits(random) % count);
}

/* A table of mixed columns, whose class follows some of them through noise. */
static void write_random_table(const char *path, uint64_t seed) {
    static const double MISSING[] = {0, 0.05, 0.3};
    static const uint32_t LABELS[] = {0, 0, 0, 2, 2, 3, 5, 30};
    ppr_random random = ppr_random_start(seed);
    const uint32_t width = 1 + below(&random, 7);
    const uint32_t rows = 8 + below(&random, seed % 8 == 0 ? 900 : 150);
    const uint32_t classes = seed % 10 == 0 ? 40 : 2 + below(&random, 4);
    const double missing = MISSING[seed % 3];
    const double noise = 0.5 * ppr_random_unit(&random);
    const uint32_t grain = seed % 2 ? 12 : 1000;
    uint32_t labels[8] = {};
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs("@relation random\n", file);
    for (uint32_t column = 0; column <= width; column++) {
        labels[column] = column < width ? LABELS[below(&random, COUNT(LABELS))] : classes;
        fprintf(file, "@attribute x%u %s", column, labels[column] > 0 ? "{0" : "numeric\n");
        for (uint32_t i = 1; i < labels[column]; i++) {
            fprintf(file, ",%u%s", i, i + 1 == labels[column] ? "}\n" : "");
        }
    }
    fputs("@data\n", file);
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t signal = 0;
        for (uint32_t column = 0; column < width; column++) {
            const uint32_t range = labels[column] > 0 ? labels[column] : grain;
            const uint32_t value = below(&random, range);
            signal += column < 3 ? (column + 2) * value / range : 0;
            if (ppr_random_unit(&random) < missing) {
                fputs("?,", file);
            } else {
                fprintf(file, "%g,", labels[column] > 0 ? value : value / 10.0 - 0.5);
            }
        }
        signal = ppr_random_unit(&random) < noise ? below(&random, classes) : signal % classes;
        fprintf(file, row > 0 && ppr_random_unit(&random) < missing / 4 ? "?\n" : "%u\n", signal);
    }
    ck_assert_int_eq(fclose(file), 0);
}

/* One test, because starting Java takes longer than all the rest. */
START_TEST(trees_are_those_of_j48) {
    static const char *const FILES[][2] = {
        {"weather.numeric", "5/8/14"}, {"contact-lenses", "4/7/22"}, {"iris", "5/9/147"},
        {"labor", "3/5/50"},           {"vote", "6/11/423"},         {"soybean", "61/93/658"},
        {"breast-cancer", "4/6/217"},  {"diabetes", "20/39/646"},    {"glass", "30/59/206"},
    };
    const char *wanted = getenv("PPR_J48_TABLES");
    const uint32_t tables = wanted != nullptr ? (uint32_t)strtoul(wanted, nullptr, 10) : 240;
    const size_t files = access(EXAMPLES "/iris.arff", R_OK) == 0 ? COUNT(FILES) : 0;
    if (files == 0) {
        puts("SKIPPED: the comparison with J48 on the files in " EXAMPLES ", which are absent");
    }
    FILE *list = fopen(scratch_path("list"), "w");
    ck_assert_ptr_nonnull(list);
    for (size_t i = 0; i < files; i++) {
        fprintf(list, EXAMPLES "/%s.arff\n", FILES[i][0]);
    }
    for (uint32_t seed = 0; seed < tables; seed++) {
        const char *path = scratch_path(format("%u.arff", seed));
        write_random_table(path, seed);
        fprintf(list, "%s\n", path);
    }
    ck_assert_int_eq(fclose(list), 0);
    ask_j48(scratch_path("list"));
    for (size_t i = 0; i < files; i++) {
        const char *summary = compare_table(FILES[i][0]);
        ck_assert_str_eq(summary, FILES[i][1]);
    }
    for (uint32_t seed = 0; seed < tables; seed++) {
        compare_table(format("seed %u", seed));
    }
}
END_TEST

void add_tests(TCase *tests) {
    /* NOLINTNEXTLINE(bugprone-command-processor): a fixed command, outside any test's folder. */
    if (access(WEKA, R_OK) == 0 && system("command -v javac >/dev/null") == 0) {
        tcase_add_test(tests, trees_are_those_of_j48);
    } else {
        puts("SKIPPED: the comparison with J48, which needs " WEKA " and a Java compiler");
        fflush(stdout);
    }
}

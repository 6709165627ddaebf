/* Times C4.5 on one thread, and writes its tables to a folder for Trees.java to time J48 on. Both
 * print each job's name, best time and count of nodes, for trees.py.
 * Usage: trees [FOLDER] */
#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const LABELS[] = {"0", "1", "2", "3", "4"};

typedef struct table {
    uint32_t rows;
    uint32_t width;
    uint32_t *labels; /* For each column; 0 if it is numeric. */
    double *values;
} table;

static table new_table(uint32_t rows, uint32_t width) {
    table data = {.rows = rows, .width = width};
    check(ppr_context_allocate(context, width, sizeof(uint32_t), (void **)&data.labels));
    check(ppr_context_allocate(context, rows, width * sizeof(double), (void **)&data.values));
    return data;
}

static void free_table(const table *data) {
    ppr_context_deallocate(context, data->labels);
    ppr_context_deallocate(context, data->values);
}

static ppr_variables *define(const table *data, uint32_t columns) {
    ppr_variables *variables = nullptr;
    check(ppr_variables_new(context, &variables));
    for (uint32_t i = 0; i < columns; i++) {
        char name[16];
        snprintf(name, sizeof name, "x%u", i);
        check(data->labels[i]
                  ? ppr_variables_add_nominal(variables, name, LABELS, data->labels[i], 0)
                  : ppr_variables_add_numeric(variables, name, nullptr, 0, 0));
    }
    return variables;
}

static void save(const table *data, const char *folder, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.arff", folder, name);
    FILE *file = fopen(path, "w");
    if (file == nullptr) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fputs("@relation bench\n", file);
    for (uint32_t i = 0; i < data->width; i++) {
        const int labels = (int)data->labels[i];
        fprintf(file, labels ? "@attribute x%u {%.*s}\n" : "@attribute x%u numeric%.*s\n", i,
                labels ? 2 * labels - 1 : 0, "0,1,2,3,4");
    }
    fputs("@data\n", file);
    for (size_t i = 0; i < (size_t)data->rows * data->width; i++) {
        isnan(data->values[i]) ? fputs("?", file) : fprintf(file, "%g", data->values[i]);
        fputc((i + 1) % data->width ? ',' : '\n', file);
    }
    fclose(file);
}

/* Five numeric and five nominal features, three classes, and one class in ten drawn at random. */
static void one_tree(const char *folder, const char *name, uint32_t rows,
                     uint32_t percent_missing) {
    const table data = new_table(rows, 11);
    for (uint32_t i = 5; i < 11; i++) {
        data.labels[i] = i < 10 ? 2 + i % 4 : 3;
    }
    for (double *x = data.values; x < data.values + (size_t)rows * 11; x += 11) {
        for (uint32_t i = 0; i < 10; i++) {
            x[i] = i < 5 ? draw(10000) / 100.0 : draw(data.labels[i]);
        }
        x[10] = draw(10) == 0 ? draw(3) : fmod((x[0] + x[1] > 100) + (x[2] > 20 * x[6]) + x[5], 3);
        for (uint32_t i = 0; i < 10; i++) {
            x[i] = draw(100) < percent_missing ? NAN : x[i];
        }
    }
    ppr_variables *columns = define(&data, 11);
    double best = INFINITY;
    uint32_t nodes = 0;
    for (int run = 0; run < 3; run++) {
        ppr_tree *tree = nullptr;
        const double start = now();
        check(ppr_tree_fit(context, columns, 10, data.values, rows, nullptr, &tree));
        best = fmin(best, now() - start);
        nodes = ppr_tree_nodes(tree);
        ppr_tree_free(tree);
    }
    printf("%s %f %u\n", name, best, nodes);
    if (folder != nullptr) {
        save(&data, folder, name);
    }
    ppr_variables_free(columns);
    free_table(&data);
}

/* In each state the action follows two of the features, and for one source in ten is random. */
static table draw_sources(uint32_t sources, uint32_t features, uint32_t states) {
    const table data = new_table(sources, features + states);
    for (uint32_t column = 0; column < data.width; column++) {
        const uint32_t first = draw(features);
        const uint32_t second = draw(features);
        data.labels[column] = column < features ? 2 : 4;
        for (uint32_t i = 0; i < sources; i++) {
            double *x = data.values + (size_t)i * data.width;
            x[column] = column < features || draw(10) == 0
                            ? draw(data.labels[column])
                            : fmod(x[first] + 2 * x[second] + column, 4);
        }
    }
    return data;
}

static ppr_tasks *as_tasks(const table *data, uint32_t features) {
    ppr_variables *variables = define(data, features);
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    options.states = data->width - features;
    options.actions = 4;
    ppr_domain *domain = nullptr;
    ppr_tasks *tasks = nullptr;
    uint32_t *policy = nullptr;
    check(ppr_domain_new(context, &options, nullptr, &domain));
    check(ppr_tasks_new(context, domain, variables, &tasks));
    check(ppr_context_allocate(context, options.states, sizeof *policy, (void **)&policy));
    for (uint32_t i = 0; i < data->rows; i++) {
        const double *x = data->values + (size_t)i * data->width;
        for (uint32_t state = 0; state < options.states; state++) {
            policy[state] = (uint32_t)x[features + state];
        }
        check(ppr_tasks_add(tasks, nullptr, x, nullptr));
        check(ppr_tasks_set_policy(tasks, i, policy));
    }
    ppr_context_deallocate(context, policy);
    ppr_domain_free(domain);
    ppr_variables_free(variables);
    return tasks;
}

static void tree_per_state(const char *folder, const char *name, uint32_t sources,
                           uint32_t features, int runs) {
    constexpr uint32_t STATES = 10000;
    const table data = draw_sources(sources, features, STATES);
    ppr_tasks *tasks = as_tasks(&data, features);
    ppr_tree_options options;
    ppr_tree_options_init(&options, sizeof options);
    options.prune = 0;
    double best = INFINITY;
    uint32_t nodes = 0;
    for (int run = 0; run < runs; run++) {
        ppr_partitions *set = nullptr;
        const double start = now();
        check(ppr_partitions_learn(context, tasks, &options, &set));
        best = fmin(best, now() - start);
        for (uint32_t state = nodes = 0; state < STATES; state++) {
            nodes += ppr_tree_nodes(ppr_partitions_tree(set, state));
        }
        ppr_partitions_free(set);
    }
    printf("%s %f %u\n", name, best, nodes);
    if (folder != nullptr) {
        save(&data, folder, name);
    }
    ppr_tasks_free(tasks);
    free_table(&data);
}

int main(int argc, char **argv) {
    const char *folder = argc > 1 ? argv[1] : nullptr;
    check(ppr_context_new(nullptr, &context));
    tree_per_state(folder, "states", 160, 4, 20);
    one_tree(folder, "rows", 100000, 0);
    one_tree(folder, "rows-missing", 30000, 5);
    ppr_context_free(context);
}

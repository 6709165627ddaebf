/* The experiments of the SEAPoT paper, and its four figures. */
#include "common/arena.h"

#include <ppr/similarity.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: seapot_taxi [FLAGS]\n"
    "Compares methods on Taxi after walls have been added to its map. If seapot is among them, it\n"
    "is then run on targets ever further from the source.";

static const char changes_script[] = {
#embed "plots/changes.gp" suffix(, 0)
};
static const char near_far_script[] = {
#embed "plots/near_far.gp" suffix(, 0)
};
static const char sweep_script[] = {
#embed "plots/sweep.gp" suffix(, 0)
};

enum { SOUTH, NORTH, EAST, WEST, PICK_UP, ACTIONS = 6 };
enum { Y, X, PASSENGER, DESTINATION, VARIABLES };

typedef struct study {
    arena setup;
    ppr_context *context;
    const char *target_map;
    double slip;
    ppr_tasks *sources;
    const ppr_domain *source; /* The map as it was drawn. */
} study;

/* A CSV file in the making. */
typedef struct table {
    FILE *rows;
    char *text;
    size_t size;
} table;

static void start_table(table *self, const char *header) {
    self->rows = open_memstream(&self->text, &self->size);
    if (self->rows == nullptr) {
        cli_fail("out of memory");
    }
    fprintf(self->rows, "%s\n", header);
}

static void save_table(table *self, const char *folder, const char *name) {
    if (ferror(self->rows) || fclose(self->rows) != 0) {
        cli_fail("out of memory");
    }
    cli_write_file(folder, name, self->text);
    free(self->text);
}

static const char *read_map(const char *path) {
    return path != nullptr && strcmp(path, "classic") == 0 ? PPR_TAXI_CLASSIC : cli_read_text(path);
}

static ppr_status make_targets(const study *self, uint32_t walls, uint32_t count,
                               ppr_tasks **targets) {
    return ppr_taxi_new(self->context, self->target_map, self->slip, walls, count,
                        2 * self->setup.options.seed + 1, targets);
}

/* Returns the task difference between the source and one target. */
static double find_delta(const study *self, const ppr_domain *target, double *distances) {
    ppr_similarity similarity;
    ppr_similarity_init(&similarity, sizeof similarity);
    cli_check(ppr_similarity_of_models(self->context, self->source, target, nullptr, distances,
                                       &similarity));
    return (double)similarity.delta;
}

/* Whether any move can take the taxi one cell further along `axis`. */
static bool can_pass(const study *self, const ppr_domain *world, uint32_t state, uint32_t axis) {
    const double from = ppr_domain_state_features(world, state, nullptr)[axis];
    bool passes = false;
    for (uint32_t move = SOUTH; move <= WEST; move++) {
        uint32_t next[3];
        size_t count = 0;
        cli_check(ppr_domain_successors(self->context, world, state, move, next, nullptr, nullptr,
                                        3, &count));
        for (size_t i = 0; i < count; i++) {
            passes |= ppr_domain_state_features(world, next[i], nullptr)[axis] > from;
        }
    }
    return passes;
}

static const char *name_side(const study *self, const ppr_domain *target, uint32_t state,
                             uint32_t axis) {
    if (can_pass(self, target, state, axis)) {
        return "open";
    }
    return can_pass(self, self->source, state, axis) ? "added" : "wall";
}

/* Figure 1's data for the first target: each pair that differs, and how many do in each cell. */
static void describe_changes(const study *self, uint32_t walls, FILE *spikes, FILE *cells) {
    ppr_tasks *targets = nullptr;
    ppr_domain *target = nullptr;
    cli_check(make_targets(self, walls, 1, &targets));
    cli_check(ppr_tasks_model(targets, 0, &target));
    const uint32_t states = ppr_domain_states(target);
    double *distances = cli_allocate(states, sizeof(double[ACTIONS]));
    find_delta(self, target, distances);
    uint32_t last[VARIABLES];
    cli_check(ppr_domain_decode(self->context, target, states - 1, last));
    const uint32_t layers = (last[PASSENGER] + 1) * (last[DESTINATION] + 1);
    for (uint32_t state = 0; state < states; state += layers) {
        uint32_t changed = 0;
        for (uint32_t pair = state * ACTIONS; pair < (state + layers) * ACTIONS; pair++) {
            changed += distances[pair] > 0;
            /* The last pair is always written, to give the axis its length. */
            if (distances[pair] > 0 || pair + 1 == states * ACTIONS) {
                fprintf(spikes, "%u,%u,%.6g\n", walls, pair, distances[pair]);
            }
        }
        const double *place = ppr_domain_state_features(target, state, nullptr);
        fprintf(cells, "%u,%.0f,%.0f,%u,%s,%s\n", walls, place[X], place[Y], changed,
                name_side(self, target, state, Y), name_side(self, target, state, X));
    }
    ppr_domain_free(target);
    ppr_tasks_free(targets);
}

static void draw_changes(const study *self, uint32_t near, uint32_t far) {
    table spikes;
    table cells;
    start_table(&spikes, "walls,pair,distance");
    start_table(&cells, "walls,x,y,changed,south,east");
    describe_changes(self, near, spikes.rows, cells.rows);
    if (far != near) {
        describe_changes(self, far, spikes.rows, cells.rows);
    }
    save_table(&spikes, self->setup.out, "spikes.csv");
    save_table(&cells, self->setup.out, "cells.csv");
    arena_plot(self->setup.out, "changes", changes_script);
}

/* Runs `method` on targets with one number of walls, for figures 3 and 4. */
static void add_point(const study *self, const char *method, uint32_t walls, ppr_tasks *targets,
                      FILE *points, FILE *curves) {
    ppr_experiment_options options = self->setup.options;
    options.runs = ppr_tasks_count(targets);
    double delta = 0;
    for (uint32_t task = 0; task < options.runs; task++) {
        ppr_domain *target = nullptr;
        cli_check(ppr_tasks_model(targets, task, &target));
        delta += find_delta(self, target, nullptr) / options.runs;
        ppr_domain_free(target);
    }
    ppr_experiment *results = nullptr;
    ppr_summary row;
    ppr_summary_init(&row, sizeof row);
    cli_check(
        ppr_experiment_run(self->context, self->sources, targets, &method, 1, &options, &results));
    cli_check(ppr_experiment_summary(self->context, results, 0, &row));
    printf("%6u %8.0f %10.4f %10.4f %10.4f %8.4f\n", walls, delta, row.mean_return,
           row.optimal_return, row.regret, row.regret_ci95);
    fprintf(points, "%u,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g\n", walls, delta,
            row.mean_return * options.episodes, row.mean_return_ci95 * options.episodes,
            row.optimal_return * options.episodes, row.regret, row.regret_ci95);
    double *returns = cli_allocate(options.episodes, sizeof *returns);
    double *regrets = cli_allocate(options.episodes, sizeof *regrets);
    cli_check(
        ppr_experiment_curve(self->context, results, 0, PPR_MEASURE_RETURN, returns, nullptr));
    cli_check(
        ppr_experiment_curve(self->context, results, 0, PPR_MEASURE_REGRET, regrets, nullptr));
    for (uint32_t episode = 0; episode < options.episodes; episode++) {
        fprintf(curves, "%u,%u,%.9g,%.9g\n", walls, episode + 1, returns[episode],
                regrets[episode]);
    }
    ppr_experiment_free(results);
}

/* Returns the most walls that the map had room for. */
static uint32_t sweep(const study *self, const char *method, uint32_t runs) {
    static const uint32_t counts[] = {1, 2, 5, 10, 20, 50, 100};
    uint32_t most = 0;
    table points;
    table curves;
    start_table(&points, "walls,delta,total_return,total_ci95,optimal_total,regret,regret_ci95");
    start_table(&curves, "walls,episode,mean_return,regret");
    printf("\n%s, by how far the target is from the source:\n%6s %8s %10s %10s %10s %8s\n", method,
           "walls", "delta", "return", "optimum", "regret", "+-95%");
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        ppr_tasks *targets = nullptr;
        const ppr_status status = make_targets(self, counts[i], runs, &targets);
        if (status == PPR_ERROR_INVALID) {
            printf("It stops here: %s\n", ppr_context_error(self->context));
            break;
        }
        cli_check(status);
        add_point(self, method, counts[i], targets, points.rows, curves.rows);
        ppr_tasks_free(targets);
        most = counts[i];
    }
    save_table(&points, self->setup.out, "sweep.csv");
    save_table(&curves, self->setup.out, "sweep_curves.csv");
    if (most > 0) {
        arena_plot(self->setup.out, "near_far", near_far_script);
        arena_plot(self->setup.out, "sweep", sweep_script);
    }
    return most;
}

static const char *find_seapot(const char *list) {
    const cli_words methods = cli_split(list);
    for (uint32_t i = 0; i < methods.count; i++) {
        if (strncmp(methods.items[i], "seapot", strlen("seapot")) == 0) {
            return methods.items[i];
        }
    }
    return nullptr;
}

int main(int argc, char **argv) {
    study self = {.setup = arena_defaults("seapot_taxi", "seapot,prq,shaping,bpr")};
    arena *setup = &self.setup;
    setup->options.episodes = 100;
    setup->options.runs = 20;
    const char *map_path = nullptr;
    const char *target_path = nullptr;
    uint32_t walls = 10;
    uint32_t variants = 4;
    uint32_t sweep_runs = 8;
    const cli_flag flags[] = {
        {"map", "FILE|classic", "The source's map. Default: 20 x 20", .text = &map_path},
        {"target-map", "FILE", "The targets' map, if it is another", .text = &target_path},
        {"walls", "N", "Walls that each target adds. Default: 10", .count = &walls},
        {"slip", "P", "Chance that a move goes sideways. Default: 0", .number = &self.slip},
        {"variants", "N", "More sources, each adding as many. Default: 4", .count = &variants},
        {"sweep-runs", "N", "Runs for 1 to 100 walls; 0 for none. Default: 8",
         .count = &sweep_runs},
        {"sources", "KIND", "What methods get: model, q, policy or logs:N",
         .text = &setup->sources},
        ARENA_FLAGS(*setup),
        {},
    };
    cli_parse(argc, argv, usage, flags, 0, 0);
    self.context = arena_start(setup);
    const char *map = read_map(map_path);
    self.target_map = target_path != nullptr ? read_map(target_path) : map;

    ppr_tasks *targets = nullptr;
    ppr_domain *source = nullptr;
    uint32_t task = 0;
    cli_check(ppr_taxi_new(self.context, map, self.slip, walls, variants, 2 * setup->options.seed,
                           &self.sources));
    cli_check(ppr_tasks_add(self.sources, "source", nullptr, &task));
    cli_check(ppr_tasks_set_model(self.sources, task, ppr_tasks_domain(self.sources)));
    cli_check(ppr_tasks_model(self.sources, task, &source));
    self.source = source;
    cli_check(make_targets(&self, walls, setup->options.runs, &targets));
    arena_limit_sources(setup, &self.sources);
    ppr_experiment_free(arena_run(setup, self.context, self.sources, targets));
    ppr_tasks_free(targets);

    const char *seapot = sweep_runs > 0 ? find_seapot(setup->methods) : nullptr;
    const uint32_t most = seapot != nullptr ? sweep(&self, seapot, sweep_runs) : 0;
    draw_changes(&self, walls, most > walls ? most : walls);
    ppr_domain_free(source);
    ppr_tasks_free(self.sources);
    return cli_finish();
}

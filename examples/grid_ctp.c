/* The experiments of the Partial Policy Reuse paper, and others on its grid. */
#include "common/arena.h"

#include <stdio.h>
#include <string.h>

static const char usage[] =
    "Usage: grid_ctp [FLAGS]\n"
    "Compares methods on Grid-CTP. With no flags it runs both of the paper's experiments:\n"
    "`height` cuts the trees before states are partitioned, and `group_height` only after.";

static const char papers_methods[] = "q,ppr:height=0,ppr:height=2,ppr:height=4,"
                                     "ppr:group_height=0,ppr:group_height=2,ppr:group_height=4";

static const char partitions_script[] = {
#embed "plots/partitions.gp" suffix(, 0)
};

/* What is in each cell, read back from the models of people with one facility each. */
static const char **name_cells(ppr_context *context, const char *map, uint32_t cells) {
    static const char *const letters[] = {"G", "P", "C", "F"};
    const char **names = cli_allocate(cells, sizeof *names);
    for (uint32_t kind = 0; kind < 4; kind++) {
        ppr_tasks *person = nullptr;
        ppr_domain *world = nullptr;
        cli_check(ppr_grid_ctp_new(context, map, 1U << kind, 1, 0, &person));
        cli_check(ppr_tasks_model(person, 0, &world));
        for (uint32_t cell = 0; cell < cells; cell++) {
            if (!ppr_domain_available(ppr_tasks_domain(person), cell, 0)) {
                names[cell] = "wall";
            } else if (!ppr_domain_available(world, cell, 0)) {
                names[cell] = letters[kind];
            } else if (names[cell] == nullptr) {
                names[cell] = ppr_domain_start(world, cell) > 0 ? "S" : "open";
            }
        }
        ppr_domain_free(world);
        ppr_tasks_free(person);
    }
    return names;
}

static void draw_partitions(ppr_context *context, const char *map, ppr_tasks *sources,
                            const char *folder) {
    const ppr_domain *domain = ppr_tasks_domain(sources);
    const uint32_t cells = ppr_domain_states(domain);
    const char **names = name_cells(context, map, cells);
    constexpr size_t ROW = 48;
    char *csv = cli_allocate(3ULL * cells + 1, ROW);
    char *end = csv + snprintf(csv, ROW, "height,x,y,cell,partition\n");
    ppr_tree_options options;
    ppr_tree_options_init(&options, sizeof options);
    options.prune = 0;
    for (options.height = 0; options.height <= 4; options.height += 2) {
        ppr_partitions *partitions = nullptr;
        cli_check(ppr_partitions_learn(context, sources, &options, &partitions));
        for (uint32_t cell = 0; cell < cells; cell++) {
            uint32_t y_x[2];
            cli_check(ppr_domain_decode(context, domain, cell, y_x));
            end += snprintf(end, ROW, "%u,%u,%u,%s,%u\n", options.height, y_x[1], y_x[0],
                            names[cell], ppr_partitions_of(partitions, cell) + 1);
        }
        ppr_partitions_free(partitions);
    }
    cli_write_file(folder, "partitions.csv", csv);
    arena_plot(folder, "partitions", partitions_script);
}

int main(int argc, char **argv) {
    arena setup = arena_defaults("grid_ctp", papers_methods);
    const char *map_path = nullptr;
    const char *target = "paper";
    uint32_t source_count = 160;
    const cli_flag flags[] = {
        {"map", "FILE", "A text map of . # S G P C F", .text = &map_path},
        {"target", "paper|all", "All but the park, or the 16 combinations", .text = &target},
        {"sources", "KIND", "What methods get: model, q, policy or logs:N", .text = &setup.sources},
        {"source-count", "N", "Default: 160", .count = &source_count},
        ARENA_FLAGS(setup),
        {},
    };
    cli_parse(argc, argv, usage, flags, 0, 0);
    ppr_context *context = arena_start(&setup);
    const bool all = strcmp(target, "all") == 0;
    if (!all && strcmp(target, "paper") != 0) {
        cli_fail("--target takes paper or all, not '%s'", target);
    }
    const char *map = cli_read_text(map_path);

    ppr_tasks *sources = nullptr;
    ppr_tasks *targets = nullptr;
    const uint64_t seed = setup.options.seed;
    cli_check(ppr_grid_ctp_new(context, map, PPR_NONE, source_count, 2 * seed, &sources));
    cli_check(ppr_grid_ctp_new(
        context, map, all ? PPR_NONE : PPR_FACILITY_GYM | PPR_FACILITY_CANDY | PPR_FACILITY_FRY,
        setup.options.runs, 2 * seed + 1, &targets));
    arena_limit_sources(&setup, &sources);
    ppr_experiment_free(arena_run(&setup, context, sources, targets));
    draw_partitions(context, map, sources, setup.out);
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
    return cli_finish();
}

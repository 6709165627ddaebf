/* The experiments of the SEAPoT paper. */
#include "common/arena.h"

#include <ppr/taxi.h>

#include <string.h>

static const char usage[] = "Usage: seapot_taxi [FLAGS]\n"
                            "Compares methods on Taxi after walls have been added to its map.";

int main(int argc, char **argv) {
    arena setup = arena_defaults("seapot_taxi", "seapot,prq,shaping,bpr");
    setup.options.episodes = 100;
    setup.options.runs = 20;
    const char *map = nullptr;
    uint32_t walls = 10;
    uint32_t variants = 4;
    double slip = 0;
    const cli_flag flags[] = {
        {"map", "FILE|classic", "The source's map. Default: 20 x 20", .text = &map},
        {"walls", "N", "Walls that each target adds. Default: 10", .count = &walls},
        {"slip", "P", "Chance that a move goes sideways. Default: 0", .number = &slip},
        {"variants", "N", "Further sources, with walls of their own. Default: 4", .count = &variants},
        {"sources", "KIND", "What methods get: model, q, policy or logs:N", .text = &setup.sources},
        ARENA_FLAGS(setup),
        {},
    };
    cli_parse(argc, argv, usage, flags, 0, 0);
    ppr_context *context = arena_start(&setup);
    if (map != nullptr) {
        map = strcmp(map, "classic") == 0 ? PPR_TAXI_CLASSIC : cli_read_file(map, nullptr);
    }
    ppr_tasks *sources = nullptr;
    ppr_tasks *targets = nullptr;
    const uint64_t seed = setup.options.seed;
    cli_check(ppr_taxi_new(context, map, slip, walls, variants, 2 * seed, &sources));
    uint32_t source = 0;
    cli_check(ppr_tasks_add(sources, "source", nullptr, &source));
    cli_check(ppr_tasks_set_model(sources, source, ppr_tasks_domain(sources)));
    cli_check(ppr_taxi_new(context, map, slip, walls, setup.options.runs, 2 * seed + 1, &targets));
    arena_limit_sources(&setup, &sources);
    ppr_experiment_free(arena_run(&setup, context, sources, targets));
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
    return cli_finish();
}

/* Compares methods on a family of tasks given as CSV files. */
#include "common/arena.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: compare FAMILY --discount G --horizon H [FLAGS]\n"
    "Compares methods on the tasks in the folder FAMILY. Of a target they see the features alone.\n"
    "Try: compare examples/data/day --discount 1 --horizon 6 --noise bernoulli";

static void set_noise(const char *noise, ppr_domain_options *options) {
    if (strcmp(noise, "bernoulli") == 0) {
        options->noise = PPR_NOISE_BERNOULLI;
        return;
    }
    char *end = nullptr;
    options->noise = PPR_NOISE_GAUSSIAN;
    options->noise_sd = strtod(noise, &end);
    if (end == noise || *end != '\0') {
        cli_fail("--noise takes bernoulli or a standard deviation, not '%s'", noise);
    }
}

int main(int argc, char **argv) {
    arena setup = arena_defaults("compare", "bayes-ppr,ppr:height=2,pooled,q");
    ppr_domain_options options;
    ppr_domain_options_init(&options, sizeof options);
    options.discount = -1;
    options.horizon = UINT64_MAX;
    const char *noise = nullptr;
    const cli_flag flags[] = {
        {"discount", "G", "From 0 to 1", .number = &options.discount},
        {"horizon", "H", "Steps after which an episode is cut off", .big = &options.horizon},
        {"noise", "bernoulli|SD", "Draw rewards as 0 or 1, or add Gaussian noise", .text = &noise},
        {"sources", "KIND", "What methods get: model, q, policy or logs:N", .text = &setup.sources},
        ARENA_FLAGS(setup),
        {},
    };
    const cli_words words = cli_parse(argc, argv, usage, flags, 0, 1);
    ppr_context *context = arena_start(&setup);
    /* Checked here, not by the parser, so that --list-methods works alone. */
    if (words.count == 0 || options.discount == -1 || options.horizon == UINT64_MAX) {
        cli_fail("%s is required; see --help", words.count == 0         ? "a FAMILY folder"
                                               : options.discount == -1 ? "--discount"
                                                                        : "--horizon");
    }
    if (noise != nullptr) {
        set_noise(noise, &options);
    }

    ppr_tasks *sources = nullptr;
    ppr_tasks *targets = nullptr;
    cli_check(ppr_csv_read_family(context, words.items[0], &options, &sources, &targets));
    arena_limit_sources(&setup, &sources);
    ppr_experiment_free(arena_run(&setup, context, sources, targets));
    ppr_tasks_free(targets);
    ppr_tasks_free(sources);
    return cli_finish();
}

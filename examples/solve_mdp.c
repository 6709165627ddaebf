/* Solves a Markov decision process that is given as a table. */
#include "common/cli.h"

#include <stdio.h>

static const char usage[] =
    "Usage: solve_mdp FILE --discount G [--horizon H]\n\n"
    "FILE is CSV with the columns state, action, next_state, probability and reward.\n"
    "Prints each state's best action and its value as CSV, right to 1e-6.";

int main(int argc, char **argv) {
    ppr_domain_options options;
    ppr_plan_options plan;
    ppr_domain_options_init(&options, sizeof options);
    ppr_plan_options_init(&plan, sizeof plan);
    uint64_t horizon = UINT64_MAX;
    const cli_flag flags[] = {
        {"discount", "G", "From 0 to 1", .number = &options.discount, .required = true},
        {"horizon", "H", "Plan for exactly H steps, and print the first", .big = &horizon},
        {},
    };
    const cli_words words = cli_parse(argc, argv, usage, flags, 1, 1);
    if (horizon == 0) {
        cli_fail("--horizon must be at least 1; leave it out for no limit");
    }
    plan.steps = horizon != UINT64_MAX ? horizon : 0;

    ppr_context *context = cli_start(0);
    ppr_domain *domain = nullptr;
    cli_check(ppr_csv_read_domain(context, words.items[0], &options, &domain));
    double *values = cli_allocate(ppr_domain_states(domain), sizeof *values);
    uint32_t *policy = cli_allocate(ppr_domain_states(domain), sizeof *policy);
    cli_check(ppr_domain_solve(context, domain, &plan, values, nullptr, policy));
    CLI_TEXT(table, ppr_csv_write_solution, context, domain, values, policy);
    fputs(table, stdout);
    ppr_domain_free(domain);
    return cli_finish();
}

#include "arena.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char curves_script[] = {
#embed "../plots/curves.gp" suffix(, 0)
};

arena arena_defaults(const char *name, const char *methods) {
    arena self = {.methods = methods, .sources = "model", .out = cli_format("results/%s", name)};
    ppr_experiment_options_init(&self.options, sizeof self.options);
    return self;
}

ppr_context *arena_start(const arena *self) {
    ppr_context *context = cli_start(self->threads);
    if (!self->list_methods) {
        return context;
    }
    const ppr_method *method = nullptr;
    for (uint32_t i = 0; (method = ppr_context_method(context, i)) != nullptr; i++) {
        printf("%s: %s\n", method->name, method->summary);
        for (const char *const *line = method->parameters; line != nullptr && *line; line++) {
            printf("    %s\n", *line);
        }
    }
    exit(cli_finish());
}

void arena_limit_sources(const arena *self, ppr_tasks **sources) {
    const char *kind = self->sources;
    uint32_t knowledge = PPR_KNOWS_MODEL;
    uint64_t episodes = 0;
    char *end = nullptr;
    if (strcmp(kind, "q") == 0) {
        knowledge = PPR_KNOWS_VALUES;
    } else if (strcmp(kind, "policy") == 0) {
        knowledge = PPR_KNOWS_POLICY;
    } else if (strncmp(kind, "logs:", 5) == 0 && kind[5] >= '1' && kind[5] <= '9') {
        knowledge = PPR_KNOWS_LOG;
        episodes = strtoull(kind + 5, &end, 10);
    }
    if (knowledge == PPR_KNOWS_MODEL ? strcmp(kind, "model") != 0 : end && *end != '\0') {
        cli_fail("--sources takes model, q, policy or logs:N, not '%s'", kind);
    }
    ppr_tasks *reduced = nullptr;
    /* The complement keeps the logs' luck apart from the runs'. */
    cli_check(ppr_tasks_reduce(*sources, knowledge, episodes, ~self->options.seed, &reduced));
    ppr_tasks_free(*sources);
    *sources = reduced;
}

static const char *figure(double value, int places) {
    return isnan(value) ? "-" : cli_format("%.*f", places, value);
}

static void print_table(ppr_context *context, const ppr_experiment *results, cli_words methods) {
    ppr_summary *rows = cli_allocate(methods.count, sizeof *rows);
    int width = (int)strlen("method");
    uint32_t best = 0;
    for (uint32_t i = 0; i < methods.count; i++) {
        ppr_summary_init(&rows[i], sizeof *rows);
        cli_check(ppr_experiment_summary(context, results, i, &rows[i]));
        width = (int)fmax(width, (double)strlen(rows[i].method));
        best = rows[i].regret < rows[best].regret ? i : best;
    }
    printf("%-*s %10s %8s %10s %8s %10s %8s %10s %9s %8s\n", width, "method", "return", "+-95%",
           "regret", "+-95%", "over best", "+-95%", "jump start", "threshold", "seconds");
    for (uint32_t i = 0; i < methods.count; i++) {
        const ppr_summary *row = &rows[i];
        ppr_difference more;
        ppr_difference_init(&more, sizeof more);
        cli_check(ppr_experiment_difference(context, results, i, best, &more));
        printf("%-*s %10s %8s %10s %8s %10s %8s %10s %9s %8.3f\n", width, row->method,
               figure(row->mean_return, 4), figure(row->mean_return_ci95, 4),
               figure(row->regret, 4), figure(row->regret_ci95, 4),
               figure(i != best ? more.regret : NAN, 4),
               figure(i != best ? more.regret_ci95 : NAN, 4), figure(row->jump_start, 4),
               figure(row->episodes_to_threshold, 0), row->seconds);
    }
    printf(
        "\nFigures are per episode; the optimal return is %s. \"over best\" is regret beyond the "
        "best method's,\npaired run by run. \"threshold\" is the first episode that closes 80%% "
        "of the gap from random to optimal.\n",
        figure(rows[0].optimal_return, 4));
}

ppr_experiment *arena_run(const arena *self, ppr_context *context, ppr_tasks *sources,
                          ppr_tasks *targets) {
    const cli_words methods = cli_split(self->methods);
    ppr_experiment *results = nullptr;
    cli_check(ppr_experiment_run(context, sources, targets, methods.items, methods.count,
                                 &self->options, &results));
    print_table(context, results, methods);
    const char *const files[] = {[PPR_TABLE_SUMMARY] = "summary.csv",
                                 [PPR_TABLE_CURVES] = "curves.csv",
                                 [PPR_TABLE_DIFFERENCES] = "differences.csv"};
    for (int32_t table = 0; table <= PPR_TABLE_DIFFERENCES; table++) {
        CLI_TEXT(csv, ppr_experiment_csv, context, results, table);
        cli_write_file(self->out, files[table], csv);
    }
    printf("\nWrote summary.csv, curves.csv and differences.csv in %s\n", self->out);
    arena_plot(self->out, "curves", curves_script);
    return results;
}

void arena_plot(const char *folder, const char *name, const char *script) {
    constexpr int NOT_INSTALLED = 127;
    const char *file = cli_format("%s.gp", name);
    cli_write_file(folder, file, script);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        if (chdir(folder) == 0) {
            execlp("gnuplot", "gnuplot", file, nullptr);
        }
        _exit(NOT_INSTALLED);
    }
    int status = -1;
    if (child > 0 && waitpid(child, &status, 0) == child && status == 0) {
        printf("Drew %s/%s.png\n", folder, name);
    } else {
        printf("To draw %s.png, run gnuplot on %s in %s\n", name, file, folder);
    }
}

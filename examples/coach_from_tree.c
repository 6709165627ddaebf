/* Builds a library from an expert's text alone, and prints its advice for one person. */
#include "common/readings.h"

#include <ppr/save.h>

#include <stdio.h>
#include <string.h>

static const char USAGE[] =
    "Usage: coach_from_tree FILE [FEATURE=VALUE ...]\n\n"
    "Reads an expert's groups of states and their trees, builds a library from them, and prints\n"
    "the advice that a person with these features would start with. Features left out count as\n"
    "missing. examples/data/expert.txt is a sample FILE.";

static ppr_context *context;

static ppr_partitions *read_expert(const char *path) {
    const char *text = cli_read_text(path);
    ppr_partitions *expert = nullptr;
    if (ppr_partitions_parse(context, text, strlen(text), nullptr, nullptr, &expert) != PPR_OK) {
        cli_fail("%s: %s", path, ppr_context_error(context));
    }
    return expert;
}

static const char *state_name(const ppr_domain *domain, uint32_t state) {
    CLI_TEXT(name, ppr_domain_state_name, context, domain, state);
    return name;
}

static void report_uncovered(const ppr_partitions *expert) {
    size_t count = 0;
    cli_check(ppr_partitions_uncovered(context, expert, nullptr, 0, &count));
    if (count == 0) {
        return;
    }
    uint32_t *states = cli_allocate(count, sizeof *states);
    cli_check(ppr_partitions_uncovered(context, expert, states, count, nullptr));
    printf("No group covers %zu state%s; 'everywhere else:' would:\n", count, count > 1 ? "s" : "");
    for (size_t i = 0; i < count; i++) {
        printf("  %s\n", state_name(ppr_partitions_domain(expert), states[i]));
    }
    putchar('\n');
}

static void print_advice(ppr_learner *learner, const ppr_domain *domain, const char *whom) {
    printf("Advice for %s:\n", whom);
    for (uint32_t state = 0; state < ppr_domain_states(domain); state++) {
        uint32_t action = PPR_NONE;
        cli_check(ppr_learner_advise(learner, state, &action));
        printf("  %s: %s\n", state_name(domain, state),
               action != PPR_NONE ? ppr_domain_action_name(domain, action) : "no advice");
    }
}

int main(int argc, char **argv) {
    const char *method = nullptr;
    const char *save = nullptr;
    bool show_text = false;
    bool show_dot = false;
    const cli_flag flags[] = {
        {"method", "NAME", "The method, if not the default", .text = &method},
        {"save", "FILE", "Save the library, as for coach_step", .text = &save},
        {"text", nullptr, "Print the file as it was understood, and no advice", .on = &show_text},
        {"dot", nullptr, "Print its trees for Graphviz, and no advice", .on = &show_dot},
        {},
    };
    const cli_words words = cli_parse(argc, argv, USAGE, flags, 1, UINT32_MAX);
    context = cli_start(1);
    ppr_partitions *expert = read_expert(words.items[0]);
    if ((show_text || show_dot) && save != nullptr) {
        cli_fail("--text and --dot build no library, so there is none for --save");
    }
    if (show_text || show_dot) {
        CLI_TEXT(text, (show_dot ? ppr_partitions_dot : ppr_partitions_text), context, expert);
        fputs(text, stdout);
        ppr_partitions_free(expert);
        return cli_finish();
    }
    const ppr_domain *domain = ppr_partitions_domain(expert);
    const ppr_variables *features = ppr_partitions_variables(expert);
    const double *person =
        cli_readings(context, features, (cli_words){words.items + 1, words.count - 1});

    ppr_tasks *sources = nullptr;
    ppr_library *library = nullptr;
    ppr_learner *learner = nullptr;
    cli_check(ppr_tasks_new(context, domain, features, &sources));
    cli_check(ppr_tasks_set_expert(sources, expert));
    cli_check(ppr_library_build(context, sources, method, &library));
    cli_check(ppr_learner_new(context, library, person, 0, &learner));
    if (save != nullptr) {
        cli_check(ppr_library_save(context, library, save));
    }

    const char *whom = words.count > 1 ? words.items[1] : "a person of whom nothing is known";
    for (uint32_t i = 2; i < words.count; i++) {
        whom = cli_format("%s, %s", whom, words.items[i]);
    }
    report_uncovered(expert);
    print_advice(learner, domain, whom);
    if (save != nullptr) {
        printf("\nThe library is saved in %s.\n", save);
    }

    ppr_learner_free(learner);
    ppr_library_free(library);
    ppr_tasks_free(sources);
    ppr_partitions_free(expert);
    return cli_finish();
}
